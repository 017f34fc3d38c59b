import Bridge.Shape.Encode
import Bridge.Shape.Instances
import Bridge.Shape.Stuck
import Bridge.Goal.Statement
/-! A goal, and the user's definitions and types behind it, as data. -/
open Lean Meta

namespace Bridge

/-- How many of the user's constants one goal leads to, the nearest first. -/
private def maxConstants : Nat := 48

/-- What a constant of the user's stands for: a definition's body, or a type's constructors. -/
private def meaning (name : Name) : MetaM (Array Expr) := do
  if let some body ← ownBody? name then return #[body]
  let some info := isInductiveCore? (← getEnv) name | return #[]
  unless isOwn (← getEnv) name do return #[]
  info.ctors.toArray.mapM fun constructor => return (← getConstInfo constructor).type

/-- Whether it is an instance that only computes, such as a derived `DecidableEq` or `Repr`. -/
private def isDecision (name : Name) : MetaM Bool := do
  forallTelescopeReducing (← getConstInfo name).type fun _ result =>
    return [``Decidable, ``Repr, ``Hashable, ``ToString, ``SizeOf].any result.isAppOf

/-- The user's constants that `terms` lead to, breadth first, each with its distance. -/
private def ownConstants (terms : Array Expr) : MetaM (Array (Name × Nat)) := do
  let mut found : Array (Name × Nat) := #[]
  let mut seen : NameSet := {}
  let mut level := terms
  for depth in [0:maxConstants] do
    let mut next := #[]
    for name in level.flatMap (·.getUsedConstants) do
      if seen.contains name || found.size ≥ maxConstants || !isUnfoldable (← getEnv) name then continue
      seen := seen.insert name
      let below ← meaning name
      unless below.isEmpty || (← isDecision name) do
        found := found.push (name, depth)
        next := next ++ below
    level := next
  return found

/-- Whether unfolding stops by itself: the definition's equations each need a constructor. -/
private def isGuarded (name : Name) : MetaM Bool := do
  let some (body, _) := recursion? (← getEnv) name | return true
  lambdaTelescope body fun _ body => do
    let some app ← matchMatcherApp? body.consumeMData | return false
    return app.discrs.all (·.isFVar) && (← app.discrs.anyM fun discriminant => do
      let some type := (← whnfR (← inferType discriminant)).getAppFn.constName? | return false
      return (isInductiveCore? (← getEnv) type).any fun type =>
        type.isRec && (type.name != ``Nat || app.alts.size > 1))

private def describeDefinition (name : Name) (body : Expr) : MetaM Json := do
  let info ← getConstInfo name
  return json% {
    name: $(userName name), spelling: $(← spell name),
    recursive: $((recursion? (← getEnv) name).isSome), guarded: $(← isGuarded name),
    reducible: $(← isReducible name), symbols: $(symbolsOf (← getEnv) body),
    is_claim: $(← isPropFormerType info.type), group: $(info.all.map userName)
  }

private def describeType (info : InductiveVal) : MetaM Json := do
  let env ← getEnv
  let constructors ← info.ctors.mapM fun name => return (userName name, ← spell name)
  let constants ← info.ctors.filterM fun name => return (← getConstInfoCtor name).numFields == 0
  let fields := if isStructure env info.name then getStructureFields env info.name else #[]
  let own := isOwn env info.name
  return json% {
    name: $(userName info.name), spelling: $(← spell info.name), constructors: $constructors,
    constants: $(constants.map userName),
    fields: $(fields.map toString), recursive: $(info.isRec), indices: $(info.numIndices),
    is_claim: $(← isPropFormerType info.type), is_class: $(isClass env info.name),
    is_own: $own, in_toolchain: $(inToolchain env info.name), group: $(info.all.map userName),
    nested: $(info.isNested), symbols: $((← meaning info.name).flatMap (symbolsOf env))
  }

/-- A hypothesis whose definition says nothing is described as `True`. -/
private def plainly (decl : LocalDecl) : MetaM LocalDecl := do
  let some name := decl.type.getAppFn.constName? | return decl
  let some body ← ownBody? name | return decl
  let claim := body.beta decl.type.getAppArgs
  return if claim.isTrue then decl.setType claim else decl

private def describeLocal (decl : LocalDecl) : EncodeM Json := do
  return json% {
    name: $(toString decl.userName), type: $(← encode decl.type), value: $(← decl.value?.mapM encode),
    is_instance: $((← isClass? decl.type).isSome),
    is_implicit: $(decl.type.isForall && !decl.type.binderInfo.isExplicit),
    symbols: $(symbolsOf (← getEnv) (← instantiateMVars (decl.value?.getD decl.type)))
  }

/--
The goal's `locals` and `target`, and the `constants` that it leads to with their distances. Those
that are not `known` to the client are described: as `definitions`, `types` or `methods`.
-/
def describeGoal : Handler := fun request => onGoal request fun goal => do
  let env ← getEnv
  let known : Symbols := .ofArray (fieldD request "known" #[])
  let decls ← ((← getLCtx).decls.toArray.filterMap id |>.filter (!·.isImplementationDetail)).mapM (plainly ·)
  let target ← instantiateMVars (← goal.mvar.getType)
  let terms ← (decls.flatMap fun decl => #[decl.type] ++ decl.value?.toArray).mapM instantiateMVars
  let constants ← ownConstants (#[target] ++ terms)
  let encodeAll : EncodeM _ := return (← decls.mapM describeLocal, ← encode target)
  let ((locals, targetIndex), table) ← encodeAll.run {}
  let mut (definitions, instances, bodies) := (#[], #[], #[target] ++ terms)
  let mut inductives := table.inductives
  for (name, _) in constants do
    let some body ← ownBody? name | inductives := inductives.insert name
    let type := (← getConstInfo name).type
    if (← isClass? type).isSome then instances := instances.push name
    else if (← isPropFormerType type) || !(← isTypeFormerType type) then
      bodies := bodies.push body
      unless known.contains (userName name) do
        definitions := definitions.push (← describeDefinition name body)
  let types ← (inductives.toArray.filter fun name => !known.contains (userName name)).filterMapM fun name =>
    (isInductiveCore? env name).mapM (describeType ·)
  return json% {
    nodes: $(table.nodes), locals: $locals, target: $targetIndex, symbols: $(symbolsOf env target),
    constants: $(constants.map fun (name, depth) => (userName name, depth)),
    definitions: $definitions, types: $types, methods: $(← describeMethods bodies instances known),
    blocking: $((← blockingVariables (#[target] ++ terms)).map toString), held: false
  }

end Bridge
