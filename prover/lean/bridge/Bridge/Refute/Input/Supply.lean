import Bridge.Refute.Input.Repair
/-! The stream of inputs for a statement: the smallest in order, then random ones, repaired. -/
open Lean Meta

namespace Bridge.Refute

structure Supply where
  statement : Statement
  hypotheses : Array Hypothesis
  moves : Array (Option (Array Move))
  seed : UInt64
  /-- How many more inputs are to be taken in order of size. -/
  ordered : Nat
  /-- The next size to list, and what is left of the last. -/
  size : Nat := 0
  pending : List Input := []
  seen : Std.HashSet UInt64 := {}
  /-- Inputs that met the hypotheses. Their neighbours often do too. -/
  accepted : Array Input := #[]
  rejected : Nat := 0
  drawn : Nat := 0
  /-- Grows as the test goes on, and falls when evaluation runs out of fuel. -/
  reach : Nat := 4

abbrev SupplyM := StateRefT Supply MetaM

def Supply.new (statement : Statement) (seed ordered : Nat) : MetaM Supply := do
  let hypotheses ← statement.conditions
  return { statement, hypotheses, ordered, seed := mixHash (hash seed) 1
           moves := hypotheses.map fun _ => none }

private def draw (palette : Palette) (action : DrawM α) : SupplyM α := do
  let (result, seed) ← (action.run palette).run (← get).seed
  modify ({ · with seed })
  return result

/-- The truth of all hypotheses together, and the first that fails. -/
def meets (hypotheses : Array Hypothesis) (input : Input) : MetaM (Truth × Option Nat) := do
  let mut truth := Truth.yes
  for hypothesis in hypotheses, index in [0:hypotheses.size] do
    truth := truth.and (← hypothesis.code.truth input)
    if truth.leansNo then return (truth, index)
  return (truth, none)

def movesOf (index : Nat) : SupplyM (Array Move) := do
  if let some moves := (← get).moves[index]! then return moves
  let moves ← try (← get).hypotheses[index]!.moves catch _ => pure #[]
  modify fun supply => { supply with moves := supply.moves.set! index moves }
  return moves

private def repair (palette : Palette) (input : Input) : SupplyM (Input × Truth) := do
  let { statement, hypotheses, .. } ← get
  let mut input := input
  let mut (truth, failing) ← meets hypotheses input
  for _ in [0:8 + 2 * hypotheses.size] do
    let some index := failing | break
    let moves ← movesOf index
    if moves.isEmpty then break
    let chosen ← draw palette (chooseMove moves)
    let move := moves[chosen]!
    let code := hypotheses[index]!.code
    let value ← draw palette (move.apply statement.variables[move.target]!.shape code input)
    let changed := input.set move.target value
    let worked := (← code.truth changed).leansYes
    if worked then
      input := changed
      (truth, failing) ← meets hypotheses input
    -- A pattern with several variables holds only once each of them is solved for.
    else if move.change matches .choose (.cases ..) then input := changed
    -- Emptying a list meets most hypotheses, and tests nothing.
    let emptied := value matches .list [] | .list [_]
    let credit :=
      worked && !emptied && failing.all (· > index) || move.change matches .choose (.cases ..)
    let move := { move with tried := move.tried + 1, worked := move.worked + credit.toNat }
    modify fun supply => { supply with moves := supply.moves.set! index (moves.set! chosen move) }
  return (input, truth)

private def nextSmall : SupplyM (Option Input) := do
  while (← get).pending.isEmpty && (← get).ordered > 0 && (← get).size < 16 do
    modify fun s => { s with
      size := s.size + 1
      pending := tuplesOfSize (s.statement.variables.toList.map (·.shape)) s.size s.ordered }
  modifyGet fun s =>
    (s.pending.head?, { s with pending := s.pending.tail, ordered := s.ordered - 1 })

private def nextRandom : SupplyM (Input × Truth) := do
  let { statement, accepted, rejected, reach, seed, .. } ← get
  let (palette, seed) := (Palette.draw statement.mentions reach).run seed
  modify ({ · with seed })
  let shapes := statement.variables.map (·.shape)
  let gen : Gen Input := do
    if accepted.isEmpty || (← below (accepted.size + rejected)) ≥ rejected || (← below 4) == 0 then
      return ← shapes.toList.mapM (·.random)
    let input := accepted[max (← below accepted.size) (← below accepted.size)]!
    let index ← below shapes.size
    return input.set index (← shapes[index]!.tweak input[index]!)
  repair palette (← draw palette gen)

/-- How many draws in a row may bring nothing new before the supply counts as used up. -/
private def patience := 400

/-- A new input that may meet the hypotheses, and how surely it does. None when there is no more. -/
def nextInput (deadline : Nat) : SupplyM (Option (Input × Truth)) := do
  for _ in [0:if (← get).statement.variables.isEmpty then 1 else patience] do
    let drawn ← modifyGet fun s => (s.drawn, { s with
      drawn := s.drawn + 1
      reach := if s.drawn % 32 == 31 then min (s.reach + 1) (10 + s.drawn / 1000) else s.reach })
    -- The first draws pay for translating the functions, so the clock spares them.
    if drawn > 16 && (← IO.monoMsNow) ≥ deadline then return none
    Core.checkInterrupted
    -- Random inputs are mixed in early, since most false claims fail on any of them.
    let small ← if drawn < 24 || drawn % 2 == 0 then nextSmall else pure none
    let (input, truth) ← match small with
      | some input => pure (input, (← meets (← get).hypotheses input).1)
      | none => nextRandom
    let digest := (Value.list input).digest
    if truth.leansNo then modify fun s => { s with rejected := s.rejected + 1 }
    else if !(← get).seen.contains digest then
      modify fun s => { s with seen := s.seen.insert digest, accepted := s.accepted.push input }
      return some (input, truth)
  return none

/-- Keeps later inputs smaller, after one that could not be evaluated. -/
def retreat : SupplyM Unit := modify fun s => { s with reach := max 3 (s.reach - 1) }

end Bridge.Refute
