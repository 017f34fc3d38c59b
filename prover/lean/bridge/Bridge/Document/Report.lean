import Bridge.Document.Declarations
import Bridge.Document.Origins
import Bridge.Document.Outline
import Bridge.Document.Vetting
/-! The `elaborate` request: a file's messages, declarations and holes, with their goals held. -/
open Lean Elab Meta

namespace Bridge.Document

private def messageJson (message : Message) : IO Json := do
  let span := #[message.pos, message.endPos.getD message.pos].map positionJson
  return json% {
    span: $span, severity: $(message.severity), kind: $(toString message.kind),
    text: $(← message.data.toString) }

private def siteOf (file : Elaborated) (state : Command.State) : Site where
  env := Compat.privateView state.env
  scope := state.scopes.head!
  commands := .mk fun _ => file.steps.map fun step =>
    (step.before.scopes.head!.currNamespace, step.stx)

/-- The section variables that Lean would add to a closed statement, as `omit` takes them. -/
private def intruders (input : Parser.InputContext) (state : Command.State) :
    IO (Array String) := do
  let scope := state.scopes.head!
  if scope.varDecls.isEmpty then return #[]
  let find := Command.runTermElabM fun variables => do
    let uids := (← read).sectionFVars.toList
    variables.filterMapM fun var => do
      let decl ← var.fvarId!.getDecl
      let among (names : List Name) := uids.any fun (uid, e) => e == var && names.contains uid
      let automatic := decl.binderInfo.isInstImplicit && !(← instantiateMVars decl.type).hasFVar
      unless (automatic || among scope.includedVars) && !among scope.omittedVars do return none
      if decl.userName.hasMacroScopes then return s!"[{← ppExpr decl.type}]"
      return toString decl.userName
  return (← (find (Compat.commandContext input) |>.run' state).toBaseIO).toOption.getD #[]

/-- The statement as a goal at the end of the file, where a disproof has to check. -/
private def statementGoal (file : Elaborated) (declaration : Declaration) (type : Expr) :
    IO (Option Goal) := do
  let site := { siteOf file file.last with env := declaration.env }
  let { opts := options, currNamespace, openDecls, .. } := site.scope
  let context : ContextInfo := { env := site.env, fileMap := default, options, ngen := {} }
  context.runMetaM {} do
    unless ← isProp type do return none
    let mvar := (← mkFreshExprSyntheticOpaqueMVar type).mvarId!
    return some {
      site, mvar, options, currNamespace, openDecls, env := site.env, mctx := ← getMCtx
      ngen := ← getNGen }

/-- Reads the indices of the imported modules whose sources are the user's. -/
private abbrev ReportM := ReaderT (Std.HashSet Nat) (StateRefT (Std.HashMap Name Basis) IO)

/-- An example's constants are gone after it, and their names come again: they are not kept. -/
private def Declaration.basis (declaration : Declaration) (names : Array Name) : ReportM Basis := do
  let compute := basisOfAll names (.of declaration.env)
  if declaration.name == "example" then return compute.run' (← get) else modifyGet compute.run

/-- Of the `sorry`s below its statement and goals, and with `own`, of those in itself. -/
private def Declaration.origins (declaration : Declaration) (terms : Array Expr) (own : Bool) :
    ReportM Origins := do
  let env := declaration.env
  let known ← IO.mkRef (← get)
  let sorried (name : Name) : IO Bool := do
    return (← known.modifyGet (basisOf name (.of env)).run).axioms.contains ``sorryAx
  let note : StateRefT Origins IO Unit := do
    terms.forM (noteBelow env sorried)
    if own then
      for info in declaration.constants.filterMap (ownConstants env) do
        (#[info.type] ++ (info.value? true).toArray).forM (noteSorries env info.name)
  return (← note.run {}).2

/-- Holds the declaration's goals under names that start with `id`, and describes them. -/
private def holdGoals (file : Elaborated) (declaration : Declaration) (id : String) :
    ReportM Json := do
  let signature := declaration.main?.elim default (·.type)
  let mut (holes, terms) := (#[], #[signature])
  let uses := declaration.uses ++ (← declaration.unrecordedUses file.input.fileMap)
  let starts := uses.filterMap (·.stx.getPos?)
  for start in (starts.qsort (· < ·)).eraseReps do
    let uses := uses.filter (·.stx.getPos? == some start)
    let some first := uses[0]? | continue
    let mut distinct : Array Prepared := #[]
    for use in uses do
      let prepared ← use.prepare (siteOf file declaration.step.before) signature
      unless distinct.any (·.closed == prepared.closed) do distinct := distinct.push prepared
    let names ← distinct.mapIdxM fun index prepared => do
      goals.hold s!"{id}.{holes.size}.{index}" prepared.goal
      return s!"{id}.{holes.size}.{index}"
    let closed := distinct.map (·.closed)
    let basis ← declaration.basis (closed.flatMap (·.getUsedConstants))
    terms := terms ++ closed
    let facts := json% {
      goals: $names, tactic: $(first.isTactic), crowded: $(uses.any (·.crowded)),
      data: $(distinct.any (!·.isProof)), spare: $(distinct.flatMap (·.spare)),
      shown: $(if distinct.size == 1 then distinct[0]?.bind (·.shown) else none),
      waits: $(basis.unfinished), needs: $(namesJson basis.unproved) }
    holes := holes.push (facts.mergeObj (layoutJson file.input.fileMap declaration.stx first.stx))
  let statement ← declaration.main?.bindM (statementGoal file declaration ·.type)
  statement.forM (goals.hold s!"{id}.statement" ·)
  let below := definitionsBelow declaration.env terms (← read)
  let parts := terms ++ below.flatMap fun info => #[info.type] ++ info.value?.toArray
  let digest ← digestOf (parts.map (canonical (ownConstants declaration.env)))
  let origins ← declaration.origins terms (own := uses.isEmpty)
  return json% {
    holes: $holes, statement: $(statement.map fun _ => s!"{id}.statement"),
    digest: $(toString digest), onData: $(origins.data),
    origins: $(Json.mkObj (origins.modules.toList.map fun (name, module) =>
      (toString name, toJson (toString module)))),
    sealed: $(declaration.env.header.isModule && below.any (· matches .axiomInfo _)),
    "omit": $(← intruders file.input declaration.step.before) }

private def declarationJson (file : Elaborated) (declaration : Declaration) (id? : Option String) :
    ReportM Json := do
  let map := file.input.fileMap
  let basis ← declaration.basis declaration.constants
  let own := declaration.constants.map userName
  let unfinished := basis.unfinished || own.any basis.unproved.contains
  -- The compiler's copies of a definition use unsafe axioms, which no theorem can.
  let axioms := basis.axioms.filter fun name =>
    declaration.main?.any (·.isUnsafe) || !(declaration.env.find? name).any (·.isUnsafe)
  let keyword := declaration.stx[1].getPos?.getD declaration.range.start
  let isTheorem := declaration.main?.any (· matches .thmInfo _)
    && !declaration.stx[1].isOfKind ``Parser.Command.instance
  let proof := if isTheorem then (declaration.stx.find? isBody).bind (·.getRange?) else none
  let facts := json% {
    proof: $(proof.map (spanJson map)),
    name: $(declaration.name), span: $(spanJson map declaration.range),
    keyword: $(positionJson (map.toPosition keyword)),
    command: $(spanJson map (declaration.step.stx.getRange?.getD declaration.range)),
    gap: $(positionJson (map.toPosition declaration.gap)),
    "exists": $(declaration.main?.isSome), axioms: $(namesJson axioms),
    unfinished: $(unfinished || !declaration.uses.isEmpty),
    unproved: $(namesJson (basis.unproved.filter (!own.contains ·))) }
  let some id := id? | return facts
  let broken := declaration.step.messages.any (·.severity matches .error)
  if declaration.uses.isEmpty && !unfinished && !broken then return facts
  let outline :=
    if broken && !declaration.stx.hasMissing then outlineJson map declaration.stx else .null
  return facts.mergeObj (← holdGoals file declaration id) |>.setObjVal! "outline" outline

private def vet (file : Elaborated) (written : Array (Array (Nat × Nat))) : Array Message :=
  let map := file.input.fileMap
  let offset : Nat × Nat → String.Pos.Raw := fun (line, column) =>
    map.ofPosition { line, column }
  let ranges := written.map fun ends => { start := offset ends[0]!, stop := offset ends[1]! }
  (trespasses (file.steps.map (·.stx)) ranges).map fun (range, text) =>
    { fileName := "", pos := map.toPosition range.start, data := text }

/--
Elaborates `text`. With `hold`, the file and the goals at or below `firstLine` are held. Without,
it is elaborated as a build would and compared with the held file `base`, and the ranges `written`
are vetted. With `olean`, its constants are only written there.
-/
def elaborateHandler : Handler := fun request => do
  let id : String ← field request "id"
  let hold := fieldD request "hold" true
  let name := fieldD request "base" (none : Option String)
  -- To a text that is held, `base` only saves work, so a new process does not ask for it.
  let base ← if hold then pure (name.bind (← documents.get).get?) else name.mapM documents.find
  let input := Parser.mkInputContext (← field request "text") (fieldD request "path" "Main.lean")
  let lastLine := fieldD request "lastLine" none
  let module := (fieldD request "module" "Main").toName
  let file ← match ← (elaborate input module (request.getObjValD "setup") base lastLine).run with
    | .ok file => pure file
    | .error log => return json% { held: false, fatal: $(← log.toArray.mapM (messageJson ·)) }
  if let some path := fieldD request "olean" (none : Option String) then
    Compat.writeConstants file.last.env path
    return json% { held: false }
  if hold then documents.hold id file
  let report : ReportM _ := file.declarations.mapIdxM fun index declaration =>
    let lastLine := (input.fileMap.toPosition declaration.range.stop).line
    let wanted := fieldD request "firstLine" 0 ≤ lastLine
    declarationJson file declaration (if hold && wanted then some s!"{id}.{index}" else none)
  let listed : Array (Array String) := fieldD (request.getObjValD "setup") "localModules" #[]
  let indices := listed.filterMap fun parts =>
    (file.last.env.getModuleIdx? (parts.foldl .str .anonymous)).map (·.toNat)
  let said := (file.steps.flatMap (·.messages)).filter (!·.isSilent)
  let messages := vet file (fieldD request "written" #[]) ++ said
  return json% {
    held: $hold, declarations: $(← (report (.ofArray indices)).run' {}),
    messages: $(← messages.mapM (messageJson ·)), milliseconds: $(file.milliseconds),
    rest: $(file.rest.map (positionJson ∘ input.fileMap.toPosition)),
    changed: $(if hold then #[] else base.elim #[] (changedBetween · file)) }

end Bridge.Document
