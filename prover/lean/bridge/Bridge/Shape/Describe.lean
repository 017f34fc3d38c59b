import Bridge.Shape.Term
import Bridge.Goal.Statement
import Bridge.Library.Symbols
/-! A goal, and the definitions behind it, as data. -/
open Lean Meta

namespace Bridge

/-- Whether unfolding stops by itself: the definition's equations each need a constructor. -/
private def isGuarded (name : Name) : MetaM Bool := do
  let some (body, _) := recursion? (← getEnv) name | return true
  lambdaTelescope body fun _ body => do
    let some app ← matchMatcherApp? body.consumeMData | return false
    return app.discrs.all (·.isFVar) && (← app.discrs.anyM fun discriminant => do
      let some type := (← whnfR (← inferType discriminant)).getAppFn.constName? | return false
      return (isInductiveCore? (← getEnv) type).any fun type =>
        type.isRec && (type.name != ``Nat || app.alts.size > 1))

private def describeDefinition (name : Name) : MetaM Json := do
  let type := (← getConstInfo name).type
  return json% {
    name: $(toString (privateToUserName name)), spelling: $(← spell name),
    recursive: $((recursion? (← getEnv) name).isSome),
    guarded: $(← isGuarded name), is_instance: $(← isInstance name), reducible: $(← isReducible name),
    symbols: $(symbolsOf (← getEnv) ((← ownBody? name).getD type)),
    is_claim: $(← forallTelescopeReducing type fun _ result => pure result.isProp)
  }

/-- A hypothesis whose definition says nothing is described as `True`. -/
private def plainly (decl : LocalDecl) : MetaM LocalDecl := do
  let some name := decl.type.getAppFn.constName? | return decl
  let some body ← ownBody? name | return decl
  let claim := body.beta decl.type.getAppArgs
  return if claim.isTrue then decl.setType claim else decl

private def describeLocal (decl : LocalDecl) : ShapeM Json := do
  let type ← whnfR decl.type
  let data? := type.getAppFn.constName?.bind (isInductiveCore? (← getEnv))
  return json% {
    name: $(toString decl.userName), type: $(← termTree decl.type), is_proof: $(← isProp decl.type),
    value: $(← decl.value?.mapM termTree),
    symbols: $(symbolsOf (← getEnv) (← instantiateMVars (decl.value?.getD decl.type))),
    constructors: $((data?.map (·.ctors.length)).getD 0), recursive: $(data?.any (·.isRec)),
    is_own: $(data?.any (isOwn (← getEnv) ·.name))
  }

/-- The project's theorems that mention one of `definitions`. -/
private def ownTheorems (site : Environment) (definitions : Array Name) : MetaM (Array Json) := do
  let mut candidates := site.constants.map₂.toArray.map (·.2)
  for name in site.header.moduleNames, data in site.header.moduleData do
    unless libraries.contains name.getRoot do candidates := candidates ++ data.constants
  candidates.filterMapM fun info => do
    let name := info.name
    let mentions := info.type.getUsedConstants.filter definitions.contains
    unless info matches .thmInfo _ | .axiomInfo _ do return none
    if mentions.isEmpty || (privateToUserName name).isInternalDetail || isReservedName site name
        || (isPrivateName name && site.isImportedConst name) || !(← isProp info.type) then
      return none
    return some <| json% {
      name: $(← spell name), mentions: $(mentions.map (toString <| privateToUserName ·)),
      proved: $(!(← collectAxioms name).contains ``sorryAx)
    }

def describeGoal : Handler := fun request => onGoal request fun goal => do
  let decls := (← getLCtx).decls.toArray.filterMap id |>.filter (!·.isImplementationDetail)
  let decls ← decls.mapM (plainly ·)
  let target ← instantiateMVars (← goal.mvar.getType)
  let terms ← (decls.flatMap fun decl => #[decl.type] ++ decl.value?.toArray).mapM instantiateMVars
  let definitions ← ownDefinitions (#[target] ++ terms)
  let symbols := symbolsOf (← getEnv) target
  let shapes : ShapeM _ := return (← decls.mapM describeLocal, ← termTree target)
  let ((locals, target), _) ← shapes.run {}
  return json% {
    locals: $locals, target: $target, definitions: $(← definitions.mapM (describeDefinition ·)),
    theorems: $(← ownTheorems goal.site.env definitions), symbols: $symbols,
    held: false
  }

/-- What the author calls a function's first parameter, in its binder or else in its patterns. -/
private def parameterName (function : Expr) : MetaM Name :=
  lambdaTelescope function fun parameters body => do
    let some parameter := parameters[0]? | return `x
    let mut names := [← parameter.fvarId!.getUserName]
    if let some app ← matchMatcherApp? body.consumeMData then
      for alternative in app.alts, found in ← aliases app do
        for (index, value) in found do
          if value == parameter then
            names := names ++ [← lambdaTelescope alternative fun binders _ =>
              (binders[index]?.getD parameter).fvarId!.getUserName]
    let usual := if (← inferType parameter).isAppOf ``List then `rest else `n
    return (names.find? (!·.hasMacroScopes)).getD usual

/--
The body of the project's function at the head of `call`, a term in the goal's context. Parameters
that recursion never changes are replaced by the call's arguments; the others become variables,
and `promises` is what those of them that are proofs say.
-/
def describeCall : Handler := fun request => do
  let call ← field request "call"
  onGoal request fun _ => do
    let call ← readTerm call
    let .const name levels := call.getAppFn | throwError "not a call"
    let some body ← ownBody? name | throwError "not the project's definition"
    let info ← getConstInfo name
    let fixed := ((recursion? (← getEnv) name).map (·.2)).getD #[]
    let rec visit (body type : Expr) (index : Nat) (parameters : Array Json) (promises : Array Expr) :
        List Expr → ShapeM Json
      | [] => return json% { parameters: $parameters, promises: $(← promises.mapM fun proof => do termTree (← inferType proof)),
                             body: $(← termTree body), held: false }
      | argument :: rest => do
        let .forallE _ domain result binder ← whnfForall type | throwError "too many arguments"
        let next (value : Expr) (parameter : Json) := do
          let promised := parameter != .null && (← isProp domain)
          visit (body.beta #[value]) (result.instantiate1 value) (index + 1)
            (if binder.isExplicit then parameters.push parameter else parameters)
            (if promised then promises.push value else promises) rest
        if fixed.getD index false || !binder.isExplicit then next argument .null
        else
          withLocalDeclD (← freshName (← parameterName body)) domain fun bound => do
            next bound (← termTree bound)
    (visit (body.instantiateLevelParams info.levelParams levels)
      (info.instantiateTypeLevelParams levels) 0 #[] #[] call.getAppArgs.toList).run' {}

end Bridge
