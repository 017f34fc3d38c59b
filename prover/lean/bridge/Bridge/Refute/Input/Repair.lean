import Bridge.Refute.Statement
/-!
Changes to an input that may make a failing hypothesis hold.

Each hypothesis has its own moves: solving it for a variable where it can be solved, and otherwise
general ones such as sorting a list. What a hypothesis means is never recognised by name; the moves
that turn out to work for it are the ones drawn most.
-/
open Lean Meta

namespace Bridge.Refute

inductive Change where
  | redraw | tweak
  /-- Take a value from this list. -/
  | choose (options : Code)
  | sort (descending : Bool)
  | deduplicate
  /-- Build the list again an item at a time, keeping the hypothesis true all the way. -/
  | regrow
  | resize (length : Code)
  /-- Take a shuffle, a part or an extension of another list. -/
  | derive (source : Code)
  | insert (item : Code)
  deriving Inhabited

structure Move where
  target : Nat
  change : Change
  tried : Nat := 2
  worked : Nat := 1
  deriving Inhabited

structure Hypothesis where
  code : Code
  /-- Worked out when it first fails. -/
  moves : MetaM (Array Move)
  deriving Inhabited

/-- The variables that `e` depends on, also through local definitions, but not through proofs. -/
private partial def dependencies (e : Expr) : MetaM (Array Expr) :=
  (collectFVars {} e).fvarIds.flatMapM fun id => do
    if let some value ← id.getValue? then dependencies value else return #[.fvar id]

private def movesFor (statement : Statement) (all : Array Expr) (claim : Expr) :
    MetaM (Array Move) := do
  let mentioned ← dependencies claim
  let sides := match comparison? claim, equation? claim with
    | some c, _ => #[c.low, c.high]
    | _, some (left, right) => #[left, right]
    | _, _ => claim.getAppArgs.extract (claim.getAppNumArgs - 2)
  let operands ← (sides ++ mentioned).toList.eraseDups.filterMapM fun e => do
    let type ← whnfD (← inferType e)
    if (← Kind.ofType type) != .data then return none
    return some (e, type, ← statement.translate e)
  let mut moves := #[]
  for { fvar, shape, .. } in statement.variables, target in [0:statement.variables.size] do
    unless mentioned.contains fvar do continue
    let own ← guardsOn fvar #[] #[claim]
    let shared ← guardsOn fvar #[] all
    let bounded := !own.lower.isEmpty || !own.upper.isEmpty
    let guards := if bounded then { own with lower := shared.lower, upper := shared.upper } else own
    let (exact, edges) ← (guards.candidates shape).run statement.scope
    if bounded || !own.equal.isEmpty || !own.member.isEmpty then
      for options in (exact ++ edges).take 2 do
        moves := moves.push { target, change := .choose options, tried := 8, worked := 8 }
    let mut changes := #[Change.redraw, .tweak]
    if shape.item?.any (·.isSupported) then
      changes := changes ++ #[.sort false, .sort true, .deduplicate, .regrow]
    for (operand, type, code) in operands do
      if operand.containsFVar fvar.fvarId! then continue
      if type == shape.type then
        changes := changes.push (.choose (.ctor .list 1 [code, .const (.list [])]))
      if let some item := shape.item?.filter (·.isSupported) then
        if type == shape.type then changes := changes.push (.derive code)
        if type.isConstOf ``Nat then changes := changes.push (.resize code)
        if type == item.type then changes := changes.push (.insert code)
    moves := moves ++ changes.map ({ target, change := · })
  return moves

def Statement.conditions (statement : Statement) : MetaM (Array Hypothesis) := do
  let all ← statement.hypotheses.flatMapM conjuncts
  all.mapM fun claim =>
    return { code := ← statement.translate claim, moves := movesFor statement all claim }

/-- Whether a number that was solved for is one of this shape. -/
def Shape.admits (shape : Shape) (value : Value) : Bool :=
  match shape.stored.form with
  | .nat => value.int ≥ 0
  | .below bound _ => 0 ≤ value.int && value.int < bound
  | _ => true

abbrev DrawM := ReaderT Palette (StateRefT UInt64 MetaM)

instance : MonadLift Gen DrawM where
  monadLift gen := fun palette => modifyGet (gen.run palette).run

/-- A new value for the variable that `move` is about. -/
def Move.apply (move : Move) (shape : Shape) (claim : Code) (input : Input) : DrawM Value := do
  let value := input[move.target]!
  let items := shape.items value
  let fresh : Gen Value := shape.item?.get!.random
  let given (code : Code) (k : Value → Gen Value) : DrawM Value := do
    let some operand ← code.value input | return value
    k operand
  match move.change with
  | .redraw => shape.random
  | .tweak => shape.tweak value
  | .choose options => given options fun options => do
    let chosen := options.items.getD (← below options.items.length) value
    return if shape.admits chosen && !chosen.isHuge then chosen else value
  | .sort descending =>
    return shape.ofItems (items.mergeSort (if descending then flip Value.le else Value.le))
  | .deduplicate => return shape.ofItems items.eraseDups
  | .resize length => given length fun length => do
    let length := length.int.toNat + (← pick #[0, 0, 0, 0, 1, 2])
    if length > 128 then return value
    let padding ← (List.range (length - items.length)).mapM fun _ => fresh
    return shape.ofItems (items.take length ++ padding)
  | .derive source => given source fun source => do
    let others := shape.items source
    let cut ← below (others.length + 1)
    shape.ofItems <$> match ← below 6 with
      | 0 => pure (others.take cut)
      | 1 => pure (others.drop cut)
      | 2 => others.filterM fun _ => return (← below 3) > 0
      | 3 => pure (others ++ items)
      | _ => shuffle others
  | .insert item => given item fun item =>
    return shape.ofItems (items.insertIdx (← below (items.length + 1)) item)
  | .regrow =>
    let mut grown := []
    for item in items do
      for attempt in [0:4] do
        let next ← if attempt == 0 then pure item else if attempt == 1 && !grown.isEmpty
          then (shape.item?.get!.tweak grown.getLast! : Gen _) else fresh
        if (← claim.truth (input.set move.target (shape.ofItems (grown.concat next)))).leansYes then
          grown := grown.concat next
          break
    return shape.ofItems grown

/-- The index of a move, drawn in proportion to the square of its rate of success. -/
def chooseMove (moves : Array Move) : Gen Nat := do
  let weights := moves.map fun move => 4 + 1000 * move.worked ^ 2 / move.tried ^ 2
  let mut left ← below weights.sum
  for weight in weights, index in [0:moves.size] do
    if left < weight then return index
    left := left - weight
  return 0

end Bridge.Refute
