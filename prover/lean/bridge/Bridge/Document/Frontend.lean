import Bridge.Document.Holes
/-! Elaborates a file command by command, reusing the imports and an unchanged beginning. -/
open Lean Elab

namespace Bridge.Document

/-- One command, with the states around it. -/
structure Step where
  stx : Syntax
  before : Command.State
  after : Command.State
  /-- Where parsing goes on. -/
  parser : Parser.ModuleParserState
  outcome : Thunk (Array Message × Findings)

def Step.messages (step : Step) := step.outcome.get.1
def Step.findings (step : Step) := step.outcome.get.2

/-- Waits for its proofs, after which Lean's large record of them is freed. -/
private def Step.wait (step : Step) : BaseIO Unit := discard <| IO.mkRef step.messages

/-- How many commands may have proofs under way at once. -/
private def window := 32

structure Elaborated where
  input : Parser.InputContext
  header : Syntax
  steps : Array Step
  last : Command.State

initialize documents : Table Elaborated ← Table.new Elaborated

/-- The text that was checked last. The next one usually starts with the same proofs. -/
initialize lastChecked : IO.Ref (Option Elaborated) ← IO.mkRef none

/-- A process imports once: a second import would fail, or double its memory. -/
initialize imported : IO.Ref (Option (Array Import × Environment × Options)) ← IO.mkRef none

private def importOnce (header : HeaderSyntax) (module : Name) (setup : Json)
    (input : Parser.InputContext) : ExceptT MessageLog IO (Environment × Options) := do
  if let some (imports, env, options) ← imported.get then
    unless imports == header.imports do
      throwThe IO.Error (.userError "this process has other imports")
    return (env, options)
  let (_, env, options, log) ←
    IO.FS.withIsolatedStreams (Compat.importHeader header module setup input)
  if log.hasErrors then throw log
  imported.set (some (header.imports, env, options))
  return (env, options)

private def withAsync (state : Command.State) (async : Bool) : Command.State :=
  { state with scopes := state.scopes.map fun scope =>
      { scope with opts := Elab.async.set scope.opts async } }

structure Plan where
  /-- Earlier versions of the file. The closest is reused up to the first difference. -/
  earlier : Array Elaborated
  /-- Elaborate proofs on threads of their own, as a build does. Their goals cannot be held. -/
  async : Bool
  /-- Stop before the first command that starts below this line. -/
  lastLine : Option Nat

/-- Fails with Lean's messages if the header does not parse or the imports do not load. -/
def elaborate (input : Parser.InputContext) (module : Name) (setup : Json) (plan : Plan) :
    ExceptT MessageLog IO Elaborated := do
  let (header, start, log) ← Parser.parseHeader input
  if log.hasErrors then throw log
  let (env, options) ← importOnce header module setup input
  let (old, same) := plan.earlier.foldl (init := ((#[] : Array Step), (0 : String.Pos.Raw)))
    fun best file =>
      let same := file.input.fileMap.source.firstDiffPos input.fileMap.source
      if best.2 < same then (file.steps, same) else best
  let mut (state, parser, steps) := (Command.mkState env {} options, start, #[])
  let mut reusing := true
  let isBeyond position := plan.lastLine.any (· < (input.fileMap.toPosition position).line)
  repeat
    -- Parsing looks a token ahead, so only commands well above the difference need none.
    if let (true, some step, some next) := (reusing, old[steps.size]?, old[steps.size + 2]?) then
      if next.parser.pos < same && !isBeyond next.parser.pos then
        (state, parser, steps) := (step.after, step.parser, steps.push step)
        continue
    let scope := state.scopes.head!
    let (stx, next, log) := Parser.parseCommand input
      { env := state.env, options := scope.opts, currNamespace := scope.currNamespace
        openDecls := scope.openDecls } parser {}
    parser := next
    if isBeyond (stx.getPos?.getD 0) then break
    let unchanged := old[steps.size]?.filter fun step =>
      reusing && !log.hasErrors && !step.stx.hasMissing && step.stx.getRange? == stx.getRange? &&
        stx.getTailPos?.any (· ≤ same)
    reusing := unchanged.isSome
    let step ← if let some step := unchanged then pure { step with stx, parser } else
      let before := withAsync state plan.async
      let (after, outcome) ← Compat.runCommand input stx before
      let outcome := outcome.map fun (messages, trees) => (log.toArray ++ messages, .of trees)
      pure { stx, before, after, parser, outcome }
    (state, steps) := (step.after, steps.push step)
    let lag := if plan.async then window else 1
    if lag ≤ steps.size then steps[steps.size - lag]?.forM (·.wait)
    if Parser.isTerminalCommand stx then break
  steps.forM (·.wait)
  return { input, header, steps, last := state }

end Bridge.Document
