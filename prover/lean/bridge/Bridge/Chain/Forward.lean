import Bridge.Chain.Backward
/-! Derives facts from facts, the cheapest first, and takes each `∃` apart. -/
open Lean Meta

namespace Bridge.Chain

structure Fact where
  proof : Expr
  claim : Expr
  cost : Nat

/-- Work that is still to do. -/
inductive Chore where
  /-- Put a fact in use. -/
  | activate (fact : Fact)
  /-- Try a fact on the premise at `place`. -/
  | meet (fact : Fact) (rule : Rule) (place : Nat)

structure Derived where
  /-- The goal's context, with the parts of all that was taken apart. -/
  context : LocalContext
  /-- The chores by when they are due, and of equals by when they were added. -/
  agenda : RBMap (Nat × Nat) Chore lexOrd.compare := {}
  added : Nat := 0
  claims : Std.HashSet Expr := {}
  /-- The subterms of the goal and of the facts in use. -/
  terms : Std.HashSet Expr := {}
  /-- The proofs of the facts that rules gave, in the order in which they were found. -/
  facts : Array Expr := #[]
  /-- Each proof that was taken apart, with the pattern that names its parts. -/
  unpacked : Array (String × Expr) := #[]

abbrev ForwardM := StateRefT Derived ChainM

/-- How many rules may be tried on the other premises, once a fact has met one. -/
private def fuelPerRule := 30
private def maxCost := 12
/-- How many of its rules each fact meets before the facts that cost one more are put in use. -/
private def rulesPerCost := 8

private def plan (due : Nat) (chore : Chore) : ForwardM Unit :=
  modify fun s => { s with agenda := s.agenda.insert (due, s.added) chore, added := s.added + 1 }

partial def subterms (term : Expr) (found : Std.HashSet Expr := {}) : Std.HashSet Expr :=
  if found.contains term then found else
  match term with
  | .forallE _ domain body _ | .lam _ domain body _ => subterms body (subterms domain found)
  | _ => term.getAppArgs.foldl (fun found argument => subterms argument found) (found.insert term)

def inContext (action : ForwardM α) : ForwardM α := do
  withLCtx (← get).context (← getLocalInstances) action

/-- Puts a fact in line, unless it is known. It costs more for each argument that is a new term. -/
def offer (proof claim : Expr) (cost : Nat) : ForwardM Unit := do
  let { claims, terms, .. } ← get
  let new := claim.getAppArgs.countP fun a => a.isApp && !terms.contains a
  let cost := if cost == 0 || claim.isAppOf ``Exists then cost else cost + 2 * new
  unless claims.contains claim || cost > maxCost do
    modify fun s => { s with claims := s.claims.insert claim }
    plan (rulesPerCost * cost) (.activate { proof, claim, cost })

private def declare (type : Expr) : ForwardM Expr := do
  let (id, context) := (← mkFreshFVarId, (← get).context)
  modify ({ · with context := context.mkLocalDecl id (.mkSimple (newName id)) type })
  return .fvar id

/-- Declares the parts of `claim`, and gives the pattern that names them. -/
private partial def parts (claim : Expr) (cost : Nat) : ForwardM (List String) := do
  let claim ← instantiateMVars claim.cleanupAnnotations
  if let some (first, rest) := claim.and? then
    let pattern ← parts first cost
    let pattern := if pattern.length == 1 then pattern else [s!"⟨{", ".intercalate pattern}⟩"]
    return pattern ++ (← parts rest cost)
  if let some (type, predicate) := claim.app2? ``Exists then
    return "_" :: (← parts (predicate.beta #[← declare type]) cost)
  let proof ← declare claim
  inContext do offer proof (← canonical claim) cost
  return [newName proof.fvarId!]

private def hasProof (claim : Expr) : ChainM Bool := do
  let goal ← mkFreshExprMVar claim
  withoutModifyingMCtx (solve [{ mvar := goal.mvarId!, depth := 0 }] (pure true))

/--
What `rule` gives if `fact` meets its premise at `place`, and known facts the others. A side
condition may take rules of its own.
-/
private def consequences (rule : Rule) (place : Nat) (fact : Fact) :
    ChainM (Array (Expr × Expr)) := do
  let found ← IO.mkRef #[]
  let fuel := (← get).fuel
  modify ({ · with fuel := fuelPerRule })
  discard <| attempt do
    let opened ← rule.open
    let premise := opened.premises[place]!
    let claim ← canonical (← premise.getType)
    let others ← opened.premises.toList.mapM fun mvar =>
      return { mvar, depth := if isSideCondition (← mvar.getType) claim then 2 else 0 }
    unless ← unify claim fact.claim do return false
    premise.assign fact.proof
    solve others do
      let proof ← instantiateMVars opened.proof
      unless proof.hasMVar do
        let claim ← canonical opened.conclusion
        found.modify (·.push (proof, claim))
      return false
  modify fun s => { s with fuel := fuel - (fuelPerRule - s.fuel) }
  found.get

/-- Puts a fact in use, and its parts and other forms in line. -/
private def activate (fact : Fact) : ForwardM Unit := inContext do
  let { proof, claim, cost } := fact
  if claim.isAppOf ``Exists then
    -- One that the facts already bear out would only bring a second name for its witness.
    if ← hasProof claim then return
    let pattern := ", ".intercalate (← parts claim cost)
    return ← modify fun s => { s with unpacked := s.unpacked.push (s!"⟨{pattern}⟩", proof) }
  addHypothesis (← mkExpectedTypeHint proof claim) (rank := cost)
  modify fun s => { s with terms := subterms claim s.terms }
  if let some (a, b) := claim.and? then
    offer (mkApp3 (mkConst ``And.left) a b proof) (← canonical a) cost
    offer (mkApp3 (mkConst ``And.right) a b proof) (← canonical b) cost
  if let some body ← unfoldHead? claim then offer proof (← canonical body) (cost + 1)
  offer proof (← computed claim) cost
  let met ← withReducible ((← getThe State).byPremise.getMatch claim)
  for (rule, place) in met.insertionSort (·.1.rank < ·.1.rank), turn in [1:met.size + 1] do
    plan (rulesPerCost * cost + turn) (.meet fact rule place)
  modifyThe State fun s => { s with settled := s.settled.filter fun _ outcome => outcome.isOk }

/-- Does the chores while there is fuel. The hypotheses are put in use even without. -/
partial def saturate : ForwardM Unit := do
  let some (key, chore) := (← get).agenda.min | return
  if key.1 > 0 && (← getThe State).fuel == 0 then return
  modify fun s => { s with agenda := s.agenda.erase key }
  match chore with
  | .activate fact => activate fact
  | .meet fact rule place => inContext do
    for (proof, claim) in ← consequences rule place fact do
      unless (← get).claims.contains claim do modify fun s => { s with facts := s.facts.push proof }
      offer proof claim (fact.cost + 1)
  saturate

end Bridge.Chain
