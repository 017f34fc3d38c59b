import Bridge.Shape.Decode
import Bridge.Refute.Input.Supply
/-! Runs many terms on the same inputs, so that equal terms and implications can be read off. -/
open Lean Meta Elab

namespace Bridge.Refute

structure Column where
  error : Option String := none
  /-- Whether the term is a `Nat` or an `Int`. -/
  numbers : Bool := false
  /-- For each input: a number itself, 1 or 0 for a truth value, or a hash. None is unknown. -/
  values : Array (Option Int) := #[]
  deriving ToJson

private def columnOf (statement : Statement) (inputs : Array Input) (deadline : Nat) (term : Expr) :
    MetaM Column := do
  let type ← whnfR (← inferType term)
  let numbers := type.isConstOf ``Nat || type.isConstOf ``Int
  let code ← statement.translate term
  let mut values := #[]
  let mut failures := 0
  for input in inputs do
    -- A term that keeps running out of fuel is not worth the rest of the inputs.
    let hopeless := failures > 8 + values.size / 2 || (← IO.monoMsNow) ≥ deadline
    let value ← if hopeless then pure none else code.value input
    failures := failures + value.isNone.toNat
    values := values.push <| value.bind fun value =>
      if numbers then some value.int
      else if type.isProp || type.isConstOf ``Bool then
        if value.truth == .unknown then none else some (Int.ofNat value.truth.leansYes.toNat)
      else if value.isHuge || !value.isPlain then none
      else some (Int.ofNat (value.digest >>> 12).toNat)
  return { numbers, values }

private def inputsFor (statement : Statement) (count deadline seed : Nat) :
    MetaM (Array Input) := do
  let supply ← Supply.new statement seed (count / 4)
  StateRefT'.run' (s := { supply with reach := 6, spread := some 16 }) do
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

/-- The inputs drawn so far, by goal, seed and count. They are forgotten with their goal. -/
initialize drawnInputs : Table (Array Input) ← Table.new _

/-- A column for each of `terms`, over `count` inputs for the held goal `name`. -/
def columns (name : String) (goal : MVarId) (terms : Array Json) (count milliseconds seed : Nat) :
    TermElabM (Array Column) := do
  let deadline := (← IO.monoMsNow) + milliseconds
  let terms : Array (Except String Expr) ← terms.mapM fun term => do
    if (← IO.monoMsNow) ≥ deadline then return .error "timeout"
    let state ← saveState
    try .ok <$> decodeTerm term
    catch error =>
      let message ← error.toMessageData.toString
      state.restore
      return .error message
  -- Evaluation gets as long again, so that the terms that did elaborate are not lost.
  let start ← IO.monoMsNow
  let extra := terms.filterMap (·.toOption) |>.push (← instantiateMVars (← goal.getType))
  let key := s!"{name}.{seed}.{count}"
  let known := (← drawnInputs.get)[key]?
  let opening := { target := false, extra := if known.isSome then #[] else extra }
  withStatement goal opening fun statement => do
    let inputs ← known.getDM (inputsFor statement count (start + milliseconds / 2) seed)
    -- A call that had too little time to draw must not decide the inputs of later ones.
    if inputs.size == count || milliseconds ≥ 500 then drawnInputs.hold key inputs
    let (statement, inputs) ← withDefinitions statement inputs
    terms.mapM fun
      | .error error => return { error }
      | .ok term => do
        if (← IO.monoMsNow) ≥ start + milliseconds then return { error := "timeout" }
        columnOf statement inputs (start + milliseconds) (statement.adapt term)

end Bridge.Refute
