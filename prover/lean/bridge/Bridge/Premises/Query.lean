import Bridge.Own
import Bridge.Goal.Statement
import Bridge.Premises.Facts
/-! What ranking needs to know of a goal: its features, its file's facts and its imports. -/
open Lean Meta

namespace Bridge.Premises

/-- Changes whenever the compiled module does. -/
private def stamp (artifacts : NameMap ImportArtifacts) (module : Name) : IO String := do
  let mut parts := (artifacts.find? module).elim #[] (·.oleanParts true)
  if parts.isEmpty then
    let main ← findOLean module
    parts := #[main, OLeanLevel.private.adjustFileName main]
  let stamps ← (← parts.filterM (·.pathExists)).mapM fun part => do
    let { byteSize, modified, .. } ← part.metadata
    return s!"{byteSize}:{modified.sec}.{modified.nsec}"
  return " ".intercalate stamps.toList

/-- The modules that the goal's file sees, each after those that it imports. -/
def listImports : Handler := fun request => do
  let env := (← goals.find (← field request "goal")).site.env
  let artifacts ← artifactsOf request
  let mut modules := #[]
  for name in env.header.moduleNames, data in env.header.moduleData do
    let some first := data.constNames[0]? | continue
    let stamp ← if isToolchainModule name then pure none else some <$> stamp artifacts name
    modules := modules.push #[toJson (toString name), toJson (isOwn env first), toJson stamp]
  return json% { modules: $modules, main: $(toString env.mainModule), held: false }

private def digest (env : Environment) (info : ConstantInfo) : UInt64 :=
  let line := (Compat.declarationRanges? env info.name).map (·.range.pos.line)
  hash (info.name, info.type, info.value? (allowOpaque := true), line)

/-- The file's constants above the goal's declaration. -/
private def constantsAbove (goal : Goal) : Array ConstantInfo :=
  goal.site.env.constants.foldStage2 (fun all _ info => all.push info) #[]

/-- The same for two goals if the same stands above them. -/
def siteKey (goal : Goal) : String :=
  toString <| (constantsAbove goal).foldl (· + digest goal.site.env ·) (0 : UInt64)

/-- The facts of the file's constants by digest, so that each proof is read once. -/
initialize fileFacts : IO.Ref (Std.HashMap UInt64 (Option Fact)) ← IO.mkRef {}

private def factsAbove (goal : Goal) : IO (Array Fact) := do
  let commands := Std.HashMap.ofList (commandsAbove goal).toList
  (constantsAbove goal).filterMapM fun info => do
    let env := goal.site.env
    let key := digest env info
    if let some known := (← fileFacts.get)[key]? then return known
    let source _ _ := (commands[info.name]?.bind (·.getSubstring?)).elim "" (·.toString)
    let fact := fact? env source info
    fileFacts.modify (·.insert key fact)
    return fact

/-- The bodies of the user's definitions in `terms`, and the rules of their inductive types. -/
private def unfolded (env : Environment) (terms : Array Expr) : Array Expr :=
  let names := NameSet.ofArray (terms.flatMap (·.getUsedConstants))
  (names.toArray.filter (!inToolchain env ·)).flatMap fun name =>
    match env.find? name with
    | some (.defnInfo info) =>
      -- A recursive definition is compiled to one that hides what the author wrote.
      #[(Elab.Structural.eqnInfoExt.find? env name).map (·.value)
        <|> (Elab.WF.eqnInfoExt.find? env name).map (·.value) |>.getD info.value]
    | some (.inductInfo info) => info.ctors.toArray.filterMap (env.find? · |>.map (·.type))
    | _ => #[]

/--
The features of the goal, of its claim alone, and of what its definitions unfold to. The facts
above it come too, unless their `site` is among those `known`.
-/
def queryGoal : Handler := fun request => do
  let known : Array String ← field request "known"
  onGoal request fun goal => do
    let env := Compat.privateView goal.env
    let target ← instantiateMVars (← goal.mvar.getType)
    let mut terms := #[target]
    for decl in ← getLCtx do
      unless decl.isImplementationDetail do
        terms := terms ++ (← (#[decl.type] ++ decl.value?.toArray).mapM instantiateMVars)
    let site := siteKey goal
    let table ← if known.contains site then pure Json.null else tableJson <$> factsAbove goal
    return json% {
      statement: $(featuresOf env terms), claim: $(featuresOf env #[target.getForallBody]),
      unfolded: $(featuresOf env (unfolded env terms)), site: $site, table: $table, held: false }

end Bridge.Premises
