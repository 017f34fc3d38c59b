import Bridge.State
import Bridge.Document.Meaning
import Lean.Replay
/-!
The `audit` request: checks claims against compiled modules, and runs none of their code.

Only the toolchain's own modules are imported. Whatever else a claim depends on is read as plain
data and goes through the kernel again, by the same replay as `leanchecker`'s. So it does not
matter what the file's macros, or those of the modules below it, did to their environments.
-/
open Lean

namespace Bridge.Document

private abbrev ConstantMap := Std.HashMap Name ConstantInfo

private def tableOf (data : ModuleData) (table : ConstantMap := {}) : ConstantMap :=
  data.constants.foldl (fun table info => table.insertIfNew info.name info) table

private structure Library where
  seen : NameSet := {}
  /-- With `Init` always there, no module can have a `propext` of its own. -/
  trusted : Array Import := #[{ module := `Init }]
  constants : ConstantMap := {}

private partial def readImports (setup : Json) (imports : Array Import) :
    StateT Library IO Unit := do
  let toolchain ← getLibDir (← findSysroot)
  for { module, .. } in imports do
    if (← get).seen.contains module then continue
    modify fun library => { library with seen := library.seen.insert module }
    if ← (modToFilePath toolchain module "olean").pathExists then
      modify fun library => { library with trusted := library.trusted.push { module } }
    else
      let data ← Compat.readModule setup module
      modify fun library => { library with constants := tableOf data library.constants }
      readImports setup data.imports

/-- The constants below `name`, itself included, that the kernel has not seen yet. -/
private partial def unchecked (env : Environment) (find : Lookup) (name : Name) :
    StateM ConstantMap Unit := do
  if (← get).contains name || (env.toKernelEnv.find? name).isSome then return
  let some info := find name | return
  modify (·.insert name info)
  info.getUsedConstantsAsSet.toArray.forM (unchecked env find)
  if let .inductInfo type := info then type.all.forM (unchecked env find)

private def importToolchain (imports : Array Import) : IO Environment := do
  let searched ← searchPathRef.get
  searchPathRef.set [← getLibDir (← findSysroot)]
  try importModules imports {} finally searchPathRef.set searched

private def isKept (old new : ConstantMap) (name : Name) : Bool :=
  match old[name]?, new[name]? with
  | some was, some now => keepsMeaning old.get? new.get? was now
  | _, _ => false

/-- Adds `name` and all that it needs to the checked environment, or says why not. -/
private def recheck (find : Lookup) (name : Name) : StateT Environment BridgeM (Option String) := do
  let env ← get
  match ← (env.replay (unchecked env find name |>.run {}).2).toBaseIO with
  | .error rejection => return s!"the kernel rejects it: {rejection}"
  | .ok larger =>
    set larger
    if (larger.toKernelEnv.find? name).isSome then return none
    return "it is unsafe, so the kernel does not vouch for it"

/-- For each of `claims`, its axioms or why it fails; and the declarations whose meaning changed. -/
def auditHandler : Handler := fun request => do
  let (before, _) ← readModuleData (← field request "before" : String)
  let (after, _) ← readModuleData (← field request "after" : String)
  let (_, library) ← readImports (request.getObjValD "setup") after.imports |>.run {}
  let trusted ← importToolchain library.trusted
  let (old, new) := (tableOf before, tableOf after)
  let find : Lookup := fun name =>
    trusted.toKernelEnv.find? name <|> new.get? name <|> library.constants.get? name
  let shown (name : Name) := toString (userName name)
  let changed := old.keysArray.filter fun name =>
    !isAuxiliary name && new.contains name && !isKept old new name
  let named := new.keysArray.groupByKey shown
  let claims : Array String ← field request "claims"
  let claims := claims.map (named.getD · #[])
  let bases : Array Basis := (claims.mapM basisOfAll { find, imported := (#[·]) }).run' {}
  let errors ← StateT.run' (s := trusted) <| claims.mapM fun names => do
    if names.isEmpty || names.any (fun name => trusted.contains name || !isKept old new name) then
      return some "the compiled module does not have its statement"
    names.findSomeM? (recheck find)
  return json% {
    held: false, errors: $errors, axioms: $(bases.map (namesJson ·.axioms)),
    changed: $(changed.map shown) }

end Bridge.Document
