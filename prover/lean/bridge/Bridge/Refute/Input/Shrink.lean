import Bridge.Refute.Input.Supply
/-! Makes a counterexample as small as it will go. -/
open Lean Meta

namespace Bridge.Refute

/-- Inputs in which several variables shrink together, as equal lengths or equal values demand. -/
private def jointly (shapes : Array Shape) (input : Input) : List Input :=
  let parts := shapes.toList.zip input
  parts.flatMap fun (shape, value) =>
    let length := (shape.items value).length
    let shorter := (List.range length).map fun index => parts.map fun (other, part) =>
      if (other.items part).length == length then other.ofItems ((other.items part).eraseIdx index)
      else part
    let smaller := (shape.shrink value).map fun new => parts.map fun (other, part) =>
      if other.type == shape.type && part == value then new else part
    shorter ++ smaller

/-- Solves failing hypotheses again for variables other than `kept`, which has just shrunk. -/
private def resolve (kept : Nat) (input : Input) : SupplyM Input := do
  let { statement, hypotheses, .. } ← get
  let mut input := input
  for hypothesis in hypotheses, index in [0:hypotheses.size] do
    for move in ← if (← hypothesis.code.truth input).leansNo then movesOf index else pure #[] do
      let (.choose options, true) := (move.change, move.target != kept) | continue
      let some (.list (value :: _)) ← options.value input | continue
      if statement.variables[move.target]!.shape.admits value then
        input := input.set move.target value
        break
  return input

private partial def weight : Value → Nat
  | .num n => n.natAbs
  | .list items => (items.map (weight · + 1)).sum
  | .ctor _ fields => (fields.map (weight · + 1)).sum
  | _ => 0

/-- A smallest input near `input` on which `fails` still holds. -/
def shrink (input : Input) (deadline : Nat) (fails : Input → MetaM Bool) : SupplyM Input := do
  let shapes := (← get).statement.variables.map (·.shape)
  let mut best := input
  repeat
    let singly := best.zipIdx.flatMap fun (value, index) =>
      (shapes[index]!.shrink value).map fun new => (some index, best.set index new)
    let candidates := singly ++ (jointly shapes best).map (none, ·)
    let candidates := candidates.filter fun (_, new) =>
      (Value.list new).digest != (Value.list best).digest
    let found ← candidates.findSomeM? fun (changed, candidate) => do
      if (← IO.monoMsNow) ≥ deadline then return none
      if ← fails candidate then return some candidate
      let some index := changed | return none
      let solved ← resolve index candidate
      let smaller := solved != candidate && weight (.list solved) < weight (.list best)
      return if ← pure smaller <&&> fails solved then some solved else none
    let some smaller := found | break
    best := smaller
  return best

end Bridge.Refute
