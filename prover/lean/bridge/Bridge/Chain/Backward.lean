import Bridge.Chain.Rules
/-! Depth-first search from a claim back to the facts. Unknown terms are placeholders. -/
open Lean Meta

namespace Bridge.Chain

structure Subgoal where
  mvar : MVarId
  /-- How many rules with premises may be nested in its proof. -/
  depth : Nat
  /-- The rules from the premises that were introduced on the way to it. -/
  given : Array Rule := #[]

/-- Runs `action`, and takes back what it assigned if it gives false. -/
def attempt (action : ChainM Bool) : ChainM Bool := do
  if (← get).fuel == 0 then return false
  modify fun s => { s with fuel := s.fuel - 1 }
  let before ← getMCtx
  if ← (try action catch _ => pure false) then return true
  setMCtx before
  return false

/-- `claim` with each call of the user's functions on a constructor computed by one step. -/
def computed (claim : Expr) : MetaM Expr := do
  let arguments ← claim.getAppArgs.mapM fun argument => do
    unless ← argument.getAppArgs.anyM isConstructorApp do return argument
    let some body ← unfoldHead? argument | return argument
    return if ← isConstructorApp body then body else argument
  return mkAppN claim.getAppFn arguments

/-- The constructors of a connective or a `Prop` structure, which cost no depth. -/
private def constructors (claim : Expr) : MetaM (List Name) := do
  let some (.inductInfo info) := claim.getAppFn.constName?.bind (← getEnv).find? | return []
  let isPlain := !info.isRec && info.numIndices == 0 && info.ctors.length == 1
  return if isPlain || [``Or, ``Eq].contains info.name then info.ctors else []

/-- How many rules could be tried in the time that `omega` takes. -/
private def omegaFuel := 15

/-- Proves a comparison of numbers by `omega`. The proof is a mark, which is written `by omega`. -/
private def byOmega (goal : MVarId) (claim : Expr) : ChainM Bool := do
  let isComparison := [``LT.lt, ``LE.le, ``GT.gt, ``GE.ge, ``Ne].any claim.isAppOf
  unless isComparison && [``Nat, ``Int].any (claim.getArg! 0).isConstOf do return false
  let holds ← ((← get).compared[claim]?).getDM do
    modify fun s => { s with fuel := s.fuel - omegaFuel }
    withoutModifyingMCtx do
      try
        let some refutation ← (← mkFreshExprMVar claim).mvarId!.falseOrByContra | return true
        refutation.withContext do Elab.Tactic.Omega.omega (← getLocalHyps).toList refutation
        return true
      catch _ => return false
  modify fun s => { s with compared := s.compared.insert claim holds }
  if holds then goal.assign (mkApp (mkConst ``lcProof) claim)
  return holds

/-- The open goal with the fewest unknown terms, and the others. Instances go last among those. -/
private def easiest (goals : List Subgoal) : MetaM (Option (Subgoal × List Subgoal)) := do
  let goals ← goals.filterM fun goal => return !(← goal.mvar.isAssigned)
  let ranked ← goals.mapM fun goal => do
    let claim ← instantiateMVars (← goal.mvar.getType)
    let unknown := (claim.collectMVars {}).result.size
    let isVague := claim.getAppFn.isMVar || (unknown > 0 && (← isInstanceGoal claim))
    return (if isVague then 100 else unknown, goal)
  let some (_, best) := ranked.foldl (init := ranked.head?) fun best next =>
    best.map fun best => if next.1 < best.1 then next else best | return none
  return (best, goals.filter (·.mvar != best.mvar))

mutual

/-- Proves all `goals` in each way that it can, until `done` accepts one. -/
partial def solve (goals : List Subgoal) (done : ChainM Bool) : ChainM Bool := do
  let some (goal, rest) ← easiest goals | done
  goal.mvar.withContext do
    let claim ← canonical (← goal.mvar.getType)
    if claim.getAppFn.isMVar then return false
    if ← isInstanceGoal claim then
      if let .some found ← trySynthInstance claim then
        return ← isDefEq (.mvar goal.mvar) found <&&> solve rest done
    if claim.hasMVar then return ← expand goal claim fun parts => solve (parts ++ rest) done
    settle goal claim <&&> solve rest done

/-- Proves a claim without placeholders. How it is proved matters to no other goal. -/
partial def settle (goal : Subgoal) (claim : Expr) : ChainM Bool := do
  match (← get).settled[claim]? with
  | some (.ok proof) => goal.mvar.assign proof; return true
  | some (.error depth) => if depth ≥ goal.depth && goal.given.isEmpty then return false
  | none => pure ()
  let proof := instantiateMVars (.mvar goal.mvar)
  let found ← expand goal claim (solve · (return !(← proof).hasExprMVar))
    <||> pure goal.given.isEmpty <&&> byOmega goal.mvar claim
  if goal.given.isEmpty && (found || (← get).fuel > 0) then
    let outcome ← if found then .ok <$> proof else pure (.error goal.depth)
    modify fun s => { s with settled := s.settled.insert claim outcome }
  return found

/-- Takes one step back from `claim` in each way, until `next` accepts the goals that are left. -/
partial def expand (goal : Subgoal) (claim : Expr) (next : List Subgoal → ChainM Bool) :
    ChainM Bool := do
  let use (rule : Rule) (depth : Nat) := attempt do
    let opened ← rule.open
    unless ← unify opened.conclusion claim do return false
    goal.mvar.assign opened.proof
    next (opened.premises.toList.map ({ goal with mvar := ·, depth }))
  let indexed ← withReducible ((← get).byConclusion.getUnify claim)
  let rules := (goal.given ++ indexed).insertionSort (·.rank < ·.rank)
  let (facts, rules) := rules.partition (·.premises == 0)
  if ← facts.anyM (use · 0) then return true
  if claim.isForall then
    return ← attempt <| forallBoundedTelescope claim (some 1) fun bound body => do
      let inner ← mkFreshExprMVar body
      let given ← if ← isProof bound[0]! then rulesOf { proof := bound[0]! } else pure #[]
      solve [{ goal with mvar := inner.mvarId!, given := goal.given ++ given }] do
        let proof ← instantiateMVars inner
        if proof.hasExprMVar then return false
        goal.mvar.assign (← mkLambdaFVars bound proof)
        next []
  if ← (← constructors claim).anyM fun name => use { proof := mkConst name } goal.depth then
    return true
  -- Many more rules fit a claim with unknown terms, so each costs more depth.
  let depth := goal.depth - if claim.hasExprMVar then 2 else 1
  if ← pure (goal.depth > 0 : Bool) <&&> rules.anyM (use · depth) then return true
  if let some body ← unfoldHead? claim then
    let body ← canonical body
    if ← pure (body.getAppFn != claim.getAppFn) <&&> expand goal body next then return true
  let other ← computed claim
  pure (other != claim) <&&> expand goal other next

end

end Bridge.Chain
