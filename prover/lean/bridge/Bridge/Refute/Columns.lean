import Bridge.Refute.Input.Supply
import Bridge.Refute.Explain
/-! Runs many terms on the same inputs, so that equal terms and implications can be read off. -/
open Lean Meta Elab

namespace Bridge.Refute

structure Column where
  error : Option String := none
  type : String := ""
  /-- For each input: 1 or 0 for a truth value, otherwise a hash; none where it is unknown. -/
  values : Array (Option Nat) := #[]
  deriving ToJson

/-- Elaborates source text in the current context. Any error is thrown, none is logged. -/
def elaborate (text : String) (type? : Option Expr := none) : TermElabM Expr := do
  let source ← ofExcept (Parser.runParserCategory (← getEnv) `term text)
  let term ← Term.withoutErrToSorry <| Term.withSynthesize (Term.elabTermEnsuringType source type?)
  let term ← instantiateMVars term
  if let some message := (← Core.getMessageLog).toList.find? (·.severity matches .error) then
    throwError message.data
  if term.hasExprMVar || term.hasSyntheticSorry then throwError "`{text}` is incomplete"
  return term

private def valuesOf (statement : Statement) (inputs : Array Input) (term : Expr) :
    MetaM (Array (Option Nat)) := do
  let type ← whnfR (← inferType term)
  let code ← statement.translate term
  let mut values := #[]
  let mut failures := 0
  for input in inputs do
    -- A term that keeps running out of fuel is not worth the rest of the inputs.
    let value ← if failures > 8 + values.size / 2 then pure none else code.value input
    failures := failures + value.isNone.toNat
    values := values.push <| value.bind fun value =>
      if type.isProp || type.isConstOf ``Bool then
        if value.truth == .unknown then none else some value.truth.leansYes.toNat
      else if value.isHuge || !value.isPlain then none else some (value.digest >>> 12).toNat
  return values

private def inputsFor (statement : Statement) (count deadline seed : Nat) :
    MetaM (Array Input) := do
  let supply ← Supply.new statement seed (count / 4)
  StateRefT'.run' (s := { supply with reach := 6 }) do
    let mut inputs := #[]
    for _ in [0:4 * count] do
      if inputs.size == count then break
      let some (input, met) ← nextInput deadline | break
      if met.leansYes then inputs := inputs.push input
    return inputs

/-- Makes the context's local definitions part of each input, so that they are computed only
once. -/
private def withDefinitions (statement : Statement) (inputs : Array Input) :
    MetaM (Statement × Array Input) := do
  let mut (statement, inputs) := (statement, inputs)
  for declaration in ← getLCtx do
    let some value := declaration.value? | continue
    if declaration.type.isForall || (← Kind.ofType declaration.type) == .irrelevant then continue
    let code ← statement.translate value
    inputs ← inputs.mapM fun input => return input ++ [(← code.value input).getD .stuck]
    let defined := { (default : Variable) with fvar := declaration.toExpr }
    statement := { statement with variables := statement.variables.push defined }
  return (statement, inputs)

/-- A column for each of `texts`, over `count` inputs that meet the goal's hypotheses. -/
def columns (goal : MVarId) (texts : Array String) (count milliseconds seed : Nat) :
    TermElabM (Array Column) := do
  let deadline := (← IO.monoMsNow) + milliseconds
  let inTime : IO Bool := return (← IO.monoMsNow) < deadline
  let terms : Array (Except String (Expr × String)) ← texts.mapM fun text => do
    unless ← inTime do return .error "timeout"
    let state ← saveState
    try
      let term ← elaborate text
      return .ok (term, ← oneLine (← whnfR (← instantiateMVars (← inferType term))))
    catch error =>
      let message ← error.toMessageData.toString
      state.restore
      return .error message
  -- Evaluation gets as long again, so that the terms that did elaborate are not lost.
  let start ← IO.monoMsNow
  let extra := terms.filterMap (·.toOption.map (·.1))
  withStatement goal { target := false, extra } fun statement => do
    let inputs ← inputsFor statement count (start + milliseconds / 2) seed
    let (statement, inputs) ← withDefinitions statement inputs
    terms.mapM fun
      | .error error => return { error }
      | .ok (term, type) => do
        if (← IO.monoMsNow) ≥ start + milliseconds then return { error := "timeout" }
        return { type, values := ← valuesOf statement inputs (statement.adapt term) }

end Bridge.Refute
