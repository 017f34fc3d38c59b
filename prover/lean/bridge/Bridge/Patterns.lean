import Bridge.Goal.Tactic
/-!
`grind` for the search, which keeps the patterns of its arguments from one call to the next. With a
project's lemmas, finding those takes longer than all the rest. The gate runs Lean's own `grind`.
-/
open Lean Meta Elab

namespace Bridge

private abbrev Argument := TSyntax ``Parser.Tactic.grindParam

/-- What an argument adds, or `none` if it has no pattern: by its modifiers and its constant. -/
private initialize patterns :
    IO.Ref (Std.HashMap (List String × Name × UInt64) (Option (Array Grind.EMatchTheorem))) ←
  IO.mkRef {}

private def tokens (argument : Syntax) : List String := Id.run do
  let mut found := []
  for part in argument.topDown do
    if part.isAtom then found := part.getAtomVal :: found
  return found

/-- The constant that an argument names, if all that the argument does is add patterns. -/
private def constant? (argument : Argument) : TermElabM (Option ConstantInfo) := do
  let some name := argument.raw.find? (·.isIdent) | return none
  let marks := tokens argument
  let isTerm := name.getTailPos? != argument.raw.getTailPos? || marks.contains "@"
  let doesMore := marks.any (["-", "cases", "inj", "usr", "funCC", "symbol"].contains ·)
  if isTerm || doesMore || (← resolveLocalName name.getId).isSome then return none
  let [(constant, [])] ← resolveGlobalName name.getId | return none
  let info? := (← getEnv).find? constant
  return info?.filter fun info => !(info matches .inductInfo _) || marks.contains "intro"

/-- For a bare theorem `grind` infers patterns in twelve ways and takes the first that works. -/
private def firstWay (argument : Argument) : TermElabM Argument := do
  let .ok call := Parser.runParserCategory (← getEnv) `tactic "grind [!. name]" | return argument
  let name := (argument.raw.find? (·.isIdent)).getD .missing
  let call := call.rewriteBottomUp fun part => if part.isIdent then name else part
  return ⟨(call.find? (·.isOfKind ``Parser.Tactic.grindParam)).getD argument⟩

private def addArgument (params : Grind.Params) (argument : Argument) (only : Bool) :
    TermElabM Grind.Params := do
  let read (params : Grind.Params) (argument : Argument) (lax : Bool) :=
    Tactic.elabGrindParams params #[argument] only lax
  let some info ← constant? argument | read params argument params.config.lax
  let body := if info.isDefinition then info.value? else none
  let key := (tokens argument, info.name, hash (info.type, body))
  -- A definition's equations are declared only on demand.
  if info.isDefinition then discard (getEqnsFor? info.name)
  let found ← ((← patterns.get)[key]?).getDM do
    let isBare := (tokens argument).isEmpty && info.isTheorem
    let ways ← if isBare then pure #[← firstWay argument, argument] else pure #[argument]
    ways.findSomeM? fun way => do
      let added := (← read { params with extra := {} } way true).extra
      return if added.isEmpty then none else some added.toArray
  patterns.modify (·.insert key found)
  let some added := found | if params.config.lax then return params else read params argument false
  return { params with extra := added.foldl (·.push ·) params.extra }

private def grind : Tactic.Tactic := fun tactic => Tactic.withMainContext do
  let (goal, only) := (← Tactic.getMainGoal, !tactic[2].isNone)
  let config ← Tactic.elabGrindConfig tactic[1]
  -- Its diagnostics take longer than its search.
  let config := { config with verbose := false }
  -- Patterns cost no heartbeats, or a proof would depend on which were known already.
  let heartbeats ← IO.getNumHeartbeats
  let params ← withTheReader Core.Context ({ · with maxHeartbeats := 0 }) do
    let arguments := tactic[3][1].getSepArgs
    arguments.foldlM (addArgument · ⟨·⟩ only) (← Tactic.mkGrindParams config only #[] goal)
  IO.setNumHeartbeats heartbeats
  Grind.withProtectedMCtx config goal fun goal => do
    if (← Grind.main goal params).hasFailed then throwError "`grind` failed"
  Tactic.replaceMainGoal []

initialize
  Tactic.tacticElabAttribute.addBuiltin `Bridge.grind `Bridge.grind grind
  hastener.set <| Syntax.rewriteBottomUp fun part =>
    if part.isOfKind ``Parser.Tactic.grind && part[4].isNone then part.setKind `Bridge.grind
    else part

end Bridge
