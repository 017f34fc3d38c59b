import Bridge.Chain.Rules
import Bridge.Shape.Definitions
/-! Writes a chain's proof term as a person would: by its proofs alone, with `_` for all else. -/
open Lean Meta

namespace Bridge.Chain

/-- The text of a proof, and whether it is an application, which needs parentheses as an argument. -/
private partial def text (proof : Expr) : MetaM (String × Bool) := do
  let whole (term : Expr) : MetaM String := do if ← isProof term then return (← text term).1 else return "_"
  let argument (term : Expr) : MetaM String := do
    unless ← isProof term do return "_"
    let (written, isCompound) ← text term
    return if isCompound then s!"({written})" else written
  let proof := proof.consumeMData
  if proof.isLambda then
    return ← lambdaTelescope proof fun bound body => do
      let names := bound.map (newName ·.fvarId!)
      let context := (bound.zip names).foldl (init := ← getLCtx) fun context (x, name) =>
        context.setUserName x.fvarId! (.mkSimple name)
      let mark := if ← bound.allM fun x => return (← x.fvarId!.getBinderInfo).isExplicit then "" else "@"
      return (s!"{mark}fun {" ".intercalate names.toList} => {← withLCtx' context (whole body)}", true)
  let (head, arguments) := (proof.getAppFn, proof.getAppArgs)
  let infos := (← getFunInfoNArgs head arguments.size).paramInfo
  let explicit (start : Nat) := ((arguments.zip infos).drop start).filter (·.2.isExplicit) |>.map (·.1)
  let applied (function : String) (start : Nat) : MetaM (String × Bool) := do
    let given ← (explicit start).mapM argument
    return (" ".intercalate (function :: given.toList), !given.isEmpty)
  let some name := head.constName? | applied (toString (← head.fvarId!.getUserName)) 0
  if name == ``id then return ← text (mkAppN arguments[1]! (arguments.drop 2))
  if name == ``lcProof then return ("by omega", true)
  if name == ``Eq.refl then return ("rfl", false)
  if [``And.left, ``Iff.mp].contains name then return ← applied s!"{← argument arguments[2]!}.1" 3
  if [``And.right, ``Iff.mpr].contains name then return ← applied s!"{← argument arguments[2]!}.2" 3
  if let some (.ctorInfo info) := (← getEnv).find? name then
    let type ← getConstInfoInduct info.induct
    if type.ctors.length == 1 && type.numIndices == 0 then
      let fields ← (explicit info.numParams).toList.mapM whole
      -- `⟨a, ⟨b, c⟩⟩` is written `⟨a, b, c⟩`.
      let last := (explicit info.numParams).back?.filter fun e => e.isAppOf ``And.intro || e.isAppOf ``Exists.intro
      let fields := if last.isSome then fields.dropLast ++ [((fields.getLast!.drop 1).dropEnd 1).toString] else fields
      return (s!"⟨{", ".intercalate fields}⟩", false)
  applied (← spell name) 0

def write (proof : Expr) : MetaM String := return (← text proof).1

end Bridge.Chain
