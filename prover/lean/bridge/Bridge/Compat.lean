import Lean
/-!
The calls into Lean that differ between its versions. Each is chosen by what this Lean has, not by
its number, so a new release needs no change here unless it moves something again.
-/
open Lean Elab

/-- The first of these terms that elaborates. If none does, the error is that of the first. -/
elab "first_of%" choices:(ppSpace colGt term:max)+ : term <= expected => do
  let saved ← saveState
  let mut first? := none
  for choice in choices do
    try
      return ← Term.withoutErrToSorry <| Term.withSynthesize <|
        Term.elabTermEnsuringType choice expected
    catch error =>
      saved.restore
      first? := first? <|> some error
  first?.elim throwUnsupportedSyntax throw

/-- Runs a command that declares `name`, where this Lean is too old to have it. -/
elab "where_missing " name:ident ":=" declaration:command : command => do
  unless (← getEnv).contains name.getId do Command.elabCommand declaration

where_missing String.Pos.Raw := abbrev String.Pos.Raw := String.Pos

where_missing String.Pos.Raw.extract :=
def String.Pos.Raw.extract (text : String) (start stop : String.Pos.Raw) := text.extract start stop

where_missing String.trimAscii := def String.trimAscii (text : String) := text.toSubstring.trim

namespace Bridge.Compat

/-- What `lake setup-file` said, which for a lone file is nothing. -/
private def readSetup (setup : Json) (module : Name) : IO ModuleSetup :=
  if (setup.getObjVal? "name").isOk then .ofExcept (fromJson? setup) else pure { name := module }

/-- Imports what `header` names, the way `lean --setup` does with Lake's description `setup`. -/
def importHeader (header : HeaderSyntax) (module : Name) (setup : Json)
    (input : Parser.InputContext) : IO (Environment × Options × MessageLog) := do
  let setup ← readSetup setup module
  setup.dynlibs.forM loadDynlib
  let options := setup.options.toOptions
  let imports := setup.imports?.getD header.imports
  let isModule := setup.isModule || header.isModule
  let load : IO (Environment × MessageLog) := first_of%
    (processHeaderCore header.startPos imports isModule options {} input (plugins := setup.plugins)
      (leakEnv := true) (mainModule := setup.name) (package? := setup.package?)
      (arts := setup.importArts))
    (processHeaderCore header.startPos imports isModule options {} input (plugins := setup.plugins)
      (leakEnv := true) (mainModule := setup.name) (arts := setup.importArts))
  let (env, log) ← load
  if log.hasErrors then return (env, options, log)
  return (env, ← Language.Lean.reparseOptions options, log)

def commandContext (input : Parser.InputContext) : Command.Context :=
  { fileName := input.fileName, fileMap := input.fileMap, snap? := none, cancelTk? := none }

/-- Elaborates one command. The thunk waits for the proofs and linters that it started. -/
def runCommand (input : Parser.InputContext) (stx : Syntax) (state : Command.State) :
    IO (Command.State × Thunk (Array Message × Array InfoTree)) := do
  let state ← IO.mkRef { state with messages := {}, traceState := {}, snapshotTasks := #[] }
  let context := { commandContext input with cmdPos := stx.getPos?.getD 0 }
  discard <| IO.FS.withIsolatedStreams <|
    (Command.withLoggingExceptions (Command.elabCommandTopLevel stx) context state).toBaseIO
  let state ← state.get
  let outcome := Thunk.mk fun _ =>
    let later := state.snapshotTasks.flatMap (·.get.getAll.map (·.diagnostics.msgLog))
    let messages := (#[state.messages] ++ later).flatMap (·.toArray)
    (messages, state.infoState.substituteLazy.get.trees.toArray)
  return ({ state with messages := {}, snapshotTasks := #[], infoState := {} }, outcome)

/-- Writes the file's imports and constants, private ones included, as one `.olean`. -/
def writeConstants (env : Environment) (path : System.FilePath) : IO Unit := do
  let constants := env.constants.foldStage2 (fun all _ info => all.push info) #[]
  saveModuleData path (.mkSimple path.toString)
    { (default : ModuleData) with imports := env.header.imports, constants }

/-- Reads a compiled module with its private part, from where Lake's `setup` says that it is. -/
def readModule (setup : Json) (module : Name) : IO ModuleData := do
  let listed := (fromJson? setup : Except _ ModuleSetup).toOption.bind (·.importArts.find? module)
  let mut parts : Array System.FilePath :=
    first_of% (listed.elim #[] (·.oleanParts true)) (listed.elim #[] (·.oleanParts)) #[]
  if parts.size < 3 then
    let main ← parts[0]?.getDM (findOLean module)
    let possible := #[.exported, .server, .private].map (OLeanLevel.adjustFileName main)
    parts ← possible.filterM (·.pathExists)
  let some (data, _) := (← readModuleDataParts parts).back?
    | throw (.userError s!"{module} is not built")
  return data

/-- The environment as a proof sees it, private declarations included. -/
def privateView (env : Environment) : Environment := env.setExporting false

def declarationRanges? (env : Environment) (name : Name) : Option DeclarationRanges :=
  first_of%
    (declRangeExt.find? (level := .exported) env name <|>
      declRangeExt.find? (level := .server) env name)
    (declRangeExt.find? env name)

/-- The module that `name` was imported from. `header.moduleNames` may build its array at each call. -/
def moduleOf? (env : Environment) (name : Name) : Option Name :=
  (env.getModuleIdxFor? name).map fun (index : ModuleIdx) => first_of%
    (env.header.modules[index.toNat]!.module) (env.header.moduleNames[index.toNat]!)

/-- Whether `name` comes from this file, or from another module of its Lake package.
A Lean that records no packages goes by the first part of the module's name. -/
def inProject (env : Environment) (name : Name) : Bool :=
  match env.getModuleIdxFor? name with
  | none => true
  | some module => first_of%
    (env.getModulePackage?.isSome && env.getModulePackageByIdx? module == env.getModulePackage?)
    ((moduleOf? env name).any (·.getRoot == env.mainModule.getRoot))

end Bridge.Compat
