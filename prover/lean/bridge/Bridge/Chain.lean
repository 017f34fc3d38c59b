import Bridge.Requests
import Bridge.Goal.Statement
import Bridge.Chain.Forward
import Bridge.Chain.Write
/-! Proves a goal by applying lemmas to each other and to its hypotheses, with no rewriting. -/
open Lean Meta

namespace Bridge.Chain

private def maxDepth := 6

/-- A proof from the facts in use, of the least depth. -/
private def searchBack (target : Expr) : ForwardM (Option Expr) := inContext do
  for depth in [:maxDepth + 1] do
    let goal ← mkFreshExprMVar target
    if ← solve [{ mvar := goal.mvarId!, depth }] (pure true) then return ← instantiateMVars goal
  return none

/-- Searches forwards and backwards in turn. A turn says how many rules each may try. -/
private def search (target : Expr) (lemmas : Array Name) (turns : Array (Nat × Nat)) :
    ForwardM (Option Expr) := do
  for lemma in lemmas, rank in [1:lemmas.size + 1] do
    try addLemma lemma rank catch _ => pure ()
  modify ({ · with terms := subterms target })
  for id in ← getPropHyps do
    let claim ← canonical (← id.getType)
    -- Facts meet only the rules that are there before them.
    if claim.isForall then addHypothesis (.fvar id) else offer (.fvar id) claim 0
  for (forwards, backwards) in turns do
    modifyThe State ({ · with fuel := forwards })
    saturate
    modifyThe State ({ · with fuel := backwards })
    if let some proof ← searchBack target then return proof
  return none

/--
The reply has the `proof` if one was found, and the proofs of up to `count` derived `facts`. Both may
use the parts of what was `unpacked`: pairs of a pattern and a proof, in order. All new names start
with `chained_`.
-/
def chain : Handler := fun request => do
  let names : Array String ← field request "lemmas"
  let turns ← field request "turns"
  onGoal request fun goal => do
    let lemmas ← names.filterMapM fun name => do
      return ((← resolveGlobalName name.toName).find? (·.2.isEmpty)).map (·.1)
    let found := search (← instantiateMVars (← goal.mvar.getType)) lemmas turns
    let (proof?, derived) ← (found.run { context := ← getLCtx }).run' {}
    withLCtx' derived.context do
      let unpacked ← derived.unpacked.mapM fun (pattern, proof) => return (pattern, ← write proof)
      let facts ← (derived.facts.take (fieldD request "count" 0)).mapM (write ·)
      let proof? ← proof?.mapM (write ·)
      return json% { proof: $proof?, facts: $facts, unpacked: $unpacked, held: false }

initialize register [("chain", chain)]

end Bridge.Chain
