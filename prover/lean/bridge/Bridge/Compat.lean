import Lean
/-! The calls into Lean that are most likely to differ between its versions. -/
open Lean Elab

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
  let (env, log) ← processHeaderCore header.startPos (setup.imports?.getD header.imports)
    (setup.isModule || header.isModule) options {} input (plugins := setup.plugins)
    (leakEnv := true) (mainModule := setup.name) (package? := setup.package?)
    (arts := setup.importArts)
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
  let mut parts := listed.elim #[] (·.oleanParts true)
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
  declRangeExt.find? (level := .exported) env name <|>
    declRangeExt.find? (level := .server) env name

/-- Whether `name` comes from this file, or from another module of its Lake package. -/
def inProject (env : Environment) (name : Name) : Bool :=
  match env.getModuleIdxFor? name with
  | none => true
  | some module =>
    env.getModulePackage?.isSome && env.getModulePackageByIdx? module == env.getModulePackage?

end Bridge.Compat
