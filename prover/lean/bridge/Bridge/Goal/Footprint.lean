import Bridge.Shape.Definitions
/-! The size of a statement, by which the search ranks goals and scores decompositions. -/
open Lean Meta

namespace Bridge

private def isLiteral (e : Expr) : Bool :=
  e.isLit || e.isAppOfArity ``OfNat.ofNat 3 || e.isCharLit || e.isAppOf ``OfScientific.ofScientific

/-- Types, instances and proofs are not what a statement is about. -/
private def isScaffolding (e : Expr) : MetaM Bool := do
  let type ← inferType e
  if ← isProp type then return true
  if (← isClass? type).isSome then return true
  forallTelescope type fun _ result => return result.isSort && !result.isProp

/-- Each project definition is looked through once, at its first use. -/
private partial def operators (e : Expr) : StateRefT NameSet MetaM Nat := do
  match e with
  | .mdata _ inner => operators inner
  | .proj _ _ inner => return 1 + (← operators inner)
  | .lam .. => lambdaTelescope e fun _ body => operators body
  | .letE name type value body _ =>
    return (← operand value) + (← withLetDecl name type value (operators <| body.instantiate1 ·))
  | .forallE name domain body info =>
    return 1 + (← operand domain)
      + (← withLocalDecl name info domain (operators <| body.instantiate1 ·))
  | .app .. | .const .. =>
    if isLiteral e then return 0
    let parameters := (← getFunInfoNArgs e.getAppFn e.getAppNumArgs).paramInfo
    let written := e.getAppArgs.zipIdx.filter fun (_, index) => parameters[index]?.all (·.isExplicit)
    let arguments ← (written.map (·.1)).filterM fun argument => return !(← isScaffolding argument)
    let mut count := if arguments.isEmpty then 0 else 1
    for argument in arguments do count := count + (← operators argument)
    let .const name levels := e.getAppFn | return count + (← operators e.getAppFn)
    unless (← get).contains name do
      modify (·.insert name)
      if let some body ← ownBody? name then
        let parameters := (← getConstInfo name).levelParams
        count := count + (← operators (body.instantiateLevelParams parameters levels))
    return count
  | _ => return 0
where operand (e : Expr) : StateRefT NameSet MetaM Nat := do
  if ← isScaffolding e then return 0 else operators e

/-- The operators in a goal's target and hypotheses, and one implication for each hypothesis. -/
def footprint (goal : MVarId) : MetaM Nat := goal.withContext do
  let count : StateRefT NameSet MetaM Nat := do
    let mut count ← operators (← instantiateMVars (← goal.getType))
    for hypothesis in ← getPropHyps do
      count := count + 1 + (← operators (← instantiateMVars (← hypothesis.getType)))
    return count
  count.run' {}

end Bridge
