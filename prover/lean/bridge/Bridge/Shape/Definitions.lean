import Bridge.Own
/-! The project's own definitions, as opposed to those of the libraries that it imports. -/
open Lean Meta Elab

namespace Bridge

/-- A recursive definition as its author wrote it, and which parameters its calls never change. -/
def recursion? (env : Environment) (name : Name) : Option (Expr × Array Bool) :=
  match Structural.eqnInfoExt.find? env name, WF.eqnInfoExt.find? env name with
  | some info, _ => some (info.value, first_of%
    (info.fixedParamPerms.perms[info.declNames.idxOf name]!.map (·.isSome)) (#[]))
  | _, some info => some (info.value, first_of%
    (info.fixedParamPerms.perms[info.declNames.idxOf name]!.map (·.isSome)) (#[]))
  | _, _ => none

/-- The body of a definition that the project's author wrote and that a proof may unfold. -/
def ownBody? (name : Name) : MetaM (Option Expr) := do
  let env ← getEnv
  unless isUnfoldable env name do return none
  let some (.defnInfo info) := env.find? name | return none
  if (← isMatcher name) || isAuxRecursor env name || isNoConfusion env name
      || env.isProjectionFn name || (privateToUserName name).isInternalDetail then
    return none
  return some (((recursion? env name).map (·.1)).getD info.value)

/-- The shortest spelling of a constant's name that means it here. -/
def spell (name : Name) : MetaM String := do
  let short ← unresolveNameGlobalAvoidingLocals name
  return toString (privateToUserName short)

end Bridge
