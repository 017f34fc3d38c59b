import Lean
/-!
What the bridge holds between requests.

The client numbers each request, and whatever request `7` creates is named `7` or `7.<suffix>`.
A name that this process does not hold is answered with `{"missing": name}`, and the client repeats
the request that made it. So a process can be killed, or told to forget, at any time.
-/
open Lean Elab

namespace Bridge

/-- The place above a declaration, where helper theorems are stated. -/
structure Site where
  env : Environment
  scope : Command.Scope
  /-- The commands of its file, each with the namespace that it stands in. -/
  commands : Thunk (Array (Name × Syntax))

/-- A goal with all that is needed to run tactics on it. -/
structure Goal where
  site : Site
  env : Environment
  mctx : MetavarContext
  ngen : NameGenerator
  options : Options
  currNamespace : Name
  openDecls : List OpenDecl
  mvar : MVarId

inductive Failure where
  | missing (name : String)
  | message (text : String)

abbrev BridgeM := ExceptT Failure IO

/-- Answers one request. -/
abbrev Handler := Json → BridgeM Json

/-- Objects of one kind, by name. -/
abbrev Table (α : Type) := IO.Ref (Std.HashMap String α)

/-- For each table, how to drop what the given requests created. -/
initialize forgetters : IO.Ref (Array (Std.HashSet String → IO Unit)) ← IO.mkRef #[]

def Table.new (α : Type) : IO (Table α) := do
  let table : Table α ← IO.mkRef {}
  forgetters.modify (·.push fun ids =>
    table.modify (·.filter fun name _ => !ids.contains (name.splitOn ".").head!))
  return table

def Table.find (table : Table α) (name : String) : BridgeM α := do
  let some held := (← table.get)[name]? | throw (.missing name)
  return held

def Table.hold (table : Table α) (name : String) (value : α) : IO Unit :=
  table.modify (·.insert name value)

initialize goals : Table Goal ← Table.new Goal

def field [FromJson α] (request : Json) (key : String) : BridgeM α :=
  match request.getObjValAs? α key with
  | .ok value => pure value
  | .error error => throw (.message s!"{key}: {error}")

def fieldD [FromJson α] (request : Json) (key : String) (default : α) : α :=
  (request.getObjValAs? α key).toOption.getD default

structure Limits where
  /-- In the unit of `maxHeartbeats`; 0 for no limit. Repeatable, unlike the clock. -/
  heartbeats : Nat := 200000
  milliseconds : Nat := 10000
  /-- Whether an error leaves out its goals and terms, which are slow to print. -/
  brief : Bool := false

def Limits.ofRequest (request : Json) : Limits where
  heartbeats := fieldD request "heartbeats" 200000
  milliseconds := fieldD request "milliseconds" 10000
  brief := fieldD request "brief" false

/-- The words of a message, with `…` for each goal, term and hint. -/
private partial def wordsOf : MessageData → String
  | .ofFormatWithInfos text => text.fmt.pretty
  | .compose first second => wordsOf first ++ wordsOf second
  | .withContext _ inner | .withNamingContext _ inner | .nest _ inner | .group inner
  | .tagged _ inner => wordsOf inner
  | _ => "…"

/-- The running action's deadline, and the token that stops it. -/
initialize alarm : IO.Ref (Option (Nat × IO.CancelToken)) ← IO.mkRef none

/-- Rings `alarm` when it is due. Runs on a thread of its own for the life of the process. -/
partial def watchAlarm : IO Unit := do
  IO.sleep 20
  if let some (deadline, token) ← alarm.get then
    if (← IO.monoMsNow) ≥ deadline then token.set
  watchAlarm

/-- Runs `action` in the goal's context. Nothing that it does changes the held goal. -/
def Goal.run (goal : Goal) (limits : Limits) (action : TermElabM α) : IO (Except String α) := do
  let token ← IO.CancelToken.new
  alarm.set (some ((← IO.monoMsNow) + limits.milliseconds, token))
  let options := maxHeartbeats.set (Elab.async.set goal.options false) limits.heartbeats
  let context : Core.Context := {
    fileName := "<goal>", fileMap := default, options, cancelTk? := token
    currNamespace := goal.currNamespace, openDecls := goal.openDecls
    maxRecDepth := maxRecDepth.get options
    initHeartbeats := ← IO.getNumHeartbeats, maxHeartbeats := limits.heartbeats * 1000 }
  let term := (goal.mvar.withContext action).run' { errToSorry := false, declName? := `_search }
    { levelNames := goal.site.scope.levelNames }
  let core := (term.run' {} { mctx := goal.mctx }).run' context { env := goal.env, ngen := goal.ngen }
  let result ← core.toBaseIO
  alarm.set none
  match result with
  | .ok value => return .ok value
  | .error error =>
    if error.isInterrupt then return .error "timeout"
    if limits.brief then return .error (wordsOf error.toMessageData)
    return .error (← error.toMessageData.toString)

/-- The goal `mvar` of the current state, to be held after `Goal.run` returns. -/
def Goal.successor (goal : Goal) (mvar : MVarId) : MetaM Goal :=
  return { goal with env := ← getEnv, mctx := ← getMCtx, ngen := ← getNGen, mvar }

end Bridge
