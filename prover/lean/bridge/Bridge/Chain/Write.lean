import Bridge.Chain.Rules
import Bridge.Shape.Definitions
/-! Writes a chain's proof term as a person would: by its proofs alone, with `_` for all else. -/
open Lean Meta

namespace Bridge.Chain

/-- The explicit arguments of an application, from the place `start` on. -/
private def explicitArguments (term : Expr) (start : Nat) : MetaM (List Expr) := do
  let infos := (← getFunInfoNArgs term.getAppFn term.getAppNumArgs).paramInfo
  return ((term.getAppArgs.zip infos).drop start).toList.filterMap fun (argument, info) =>
    if info.isExplicit then some argument else none

/-- The fields of a proof that can be written `⟨a, b, c⟩`, with those of a last pair among them. -/
private partial def fields? (proof : Expr) : MetaM (Option (List Expr)) := do
  let some (.ctorInfo info) := proof.getAppFn.constName?.bind (← getEnv).find? | return none
  let type ← getConstInfoInduct info.induct
  unless type.ctors.length == 1 && type.numIndices == 0 do return none
  let fields ← explicitArguments proof info.numParams
  let isPair (field : Expr) := field.isAppOf ``And.intro || field.isAppOf ``Exists.intro
  let some pair := fields.getLast?.filter isPair | return fields
  return (← fields? pair).map (fields.dropLast ++ ·)

mutual

/-- The text of a term, in parentheses if it `isArgument` and needs them. -/
partial def write (term : Expr) (isArgument := false) : MetaM String := do
  unless ← isProof term do return "_"
  let words ← wordsOf term.consumeMData
  let text := " ".intercalate words
  return if isArgument && words.length > 1 then s!"({text})" else text

/-- A function and its arguments, or a keyword and what follows it. -/
private partial def wordsOf (proof : Expr) : MetaM (List String) := do
  if proof.isLambda then return ← functionWords proof
  if let some fields ← fields? proof then
    return [s!"⟨{", ".intercalate (← fields.mapM (write ·))}⟩"]
  let applied (function : String) (start : Nat) : MetaM (List String) :=
    return function :: (← (← explicitArguments proof start).mapM (write · true))
  let arguments := proof.getAppArgs
  match proof.getAppFn.constName? with
  | none => applied (toString (← proof.getAppFn.fvarId!.getUserName)) 0
  | ``id => wordsOf (mkAppN arguments[1]! (arguments.drop 2)).consumeMData
  | ``lcProof => return ["by", "omega"]
  | ``Eq.refl => return ["rfl"]
  | ``And.left | ``Iff.mp => applied s!"{← write arguments[2]! true}.1" 3
  | ``And.right | ``Iff.mpr => applied s!"{← write arguments[2]! true}.2" 3
  | some name => applied (← spell name) 0

private partial def functionWords (proof : Expr) : MetaM (List String) :=
  lambdaTelescope proof fun bound body => do
    let ids := bound.toList.map (·.fvarId!)
    let named := ids.foldl (init := ← getLCtx) fun context id =>
      context.setUserName id (.mkSimple (newName id))
    let isExplicit ← ids.allM fun id => return (← id.getBinderInfo).isExplicit
    let body ← withLCtx' named (write body)
    return [if isExplicit then "fun" else "@fun"] ++ ids.map newName ++ ["=>", body]

end

end Bridge.Chain
