import Bridge.Refute.Input.Mentions
import Bridge.Refute.Input.Small
import Bridge.Refute.Eval.Guards
/-! Random values. They stay small and repeat themselves, since that is where code goes wrong. -/
open Lean Meta

namespace Bridge.Refute

/-- How the values of one input are drawn. -/
structure Palette where
  mentions : Mentions
  /-- The usual greatest length of a list. -/
  size : Nat
  /-- The usual greatest number. -/
  spread : Nat
  /-- How often in 16 a number is taken from the code. -/
  borrowing : Nat
  alphabet : Array Char
  negatives : Bool
  deriving Inhabited

abbrev Gen := ReaderT Palette (StateM UInt64)

/-- `size` is how far the test has got, or how far it dares to go. -/
def Palette.draw (mentions : Mentions) (size : Nat) : StateM UInt64 Palette := do
  let letters ← (Array.range (2 + (← below 4))).mapM fun _ => do
    match ← below (if mentions.chars.isEmpty then 4 else 12) with
    | 0 | 1 => pick smallChars.toArray
    | 2 => pure (.ofNat ('a'.toNat + (← below 26)))
    | 3 =>
      if (← below 8) == 0 then pick #['é', '\n', '\t', 'λ'] else pure (.ofNat (32 + (← below 95)))
    | 4 => pure (.ofNat ((← pick mentions.chars).toNat + (← below 3) - 1))
    | _ => pick mentions.chars
  return {
    mentions, size := 1 + (← below size) |>.max (1 + (← below size))
    spread := ← pick #[2, 3, size, size, 2 * size, 2 * size, size * size, size * size * size]
    borrowing := ← pick #[0, 0, 2, 8], alphabet := letters, negatives := (← below 3) > 0 }

private def natural : Gen Nat := do
  let palette ← read
  if !palette.mentions.numbers.isEmpty && (← below 16) < palette.borrowing then
    return (← pick palette.mentions.numbers) + (← pick #[0, 1, 1, 2]) - 1
  if !palette.mentions.limits.isEmpty && (← below 64) < palette.borrowing then
    return (← pick palette.mentions.limits) + (← below 3) - 1
  below (palette.spread + 1)

private def integer : Gen Int := do
  let n : Int ← natural
  return if (← read).negatives && (← below 5) < 2 then -n else n

private def resized (size : Nat) : Gen α → Gen α := withReader ({ · with size })

partial def Shape.random (shape : Shape) : Gen Value := do
  let palette ← read
  let items (item : Shape) : Gen (List Value) := do
    unless item.isSupported do return []
    (List.range (← below (palette.size + 1))).mapM fun _ =>
      resized (palette.size / 2 + 1) item.random
  match shape.form with
  | .unsupported => return .erased
  | .nat => .ofNat <$> natural
  | .int => .num <$> integer
  | .bool | .prop => .ofNat <$> below 2
  | .char => return .ofNat (← pick palette.alphabet).toNat
  | .float =>
    if (← below 16) == 0 then return .ofFloat (← pick smallFloats.toArray)
    return .ofFloat (.ofInt (← integer) / (← pick #[1, 1, 2, 4]))
  | .below bound _ =>
    -- Code on bytes tests for particular ones, which no random byte would be.
    let named := palette.mentions.numbers.filter (· < bound)
    if bound ≥ 256 && !named.isEmpty && (← below 12) < palette.borrowing then return .ofNat (← pick named)
    let anywhere := (← below (2 ^ 30)) * bound / 2 ^ 30
    let centre : Nat ← pick #[0, 0, bound / 2, anywhere]
    return .num ((centre + (← integer)) % bound)
  | .string =>
    if palette.mentions.strings.isEmpty || (← below 4) > 0 then return .ofChars (← items .ofChar)
    let pieces ← (List.range (1 + (← below 3))).mapM fun i => do
      if i % 2 == 0 then pick palette.mentions.strings
      else return (Value.ofChars (← items .ofChar)).text
    return .ofString (String.join pieces)
  | .list item _ => return .list (← items (shape.part item))
  | .collection item .. => shape.ofItems <$> items (shape.part item)
  | .function domain range =>
    let keys := ((shape.part domain).smallest (← below 6)).filter (·.isPlain)
    let result := (shape.part range).random
    return .table keys (← keys.mapM fun _ => result) (← result)
  | .data layout variants _ =>
    let recursive (v : Variant) := (shape.fields v).countP fun field =>
      field.form matches .data .. | .list .. | .function ..
    -- Of two draws the one that grows, or most trees would be a leaf.
    let (a, b) := (← pick variants, ← pick variants)
    let variant := if palette.size == 0 then variants[0]!
      else if palette.size > 2 && recursive b > recursive a then b else a
    let size :=
      if variants.size == 1 then palette.size else (palette.size - 1) / (recursive variant).max 1
    let fields ← (shape.fields variant).mapM fun field =>
      -- Lists may be long at any size, so recursion through them has to run out sooner.
      let short := field.form matches .list .. && palette.size ≤ 2
      resized (if short then size - 1 else size) field.random
    return .construct layout variant.tag fields

/-- `input` with one of its parts made equal to another of the same type. -/
def equalize (shapes : Array Shape) (input : List Value) : Gen (List Value) := do
  let places := (placesOf shapes input).toArray
  if places.isEmpty then return input
  -- Whole arguments matter most, and would be few among the items of a list.
  let index ← below shapes.size
  let target ← if (← below 2) == 0 then pick places else
    pure { shape := shapes[index]!, value := input[index]!, replace := .list ∘ input.set index }
  let type := target.shape.stored.type
  let others := places.filter fun place =>
    place.shape.stored.type == type && place.value != target.value
  if others.isEmpty then return input
  return (target.replace (← pick others).value).items

def shuffle (items : List α) : Gen (List α) := do
  let keyed ← items.mapM fun item => return (← below 1024, item)
  return (keyed.mergeSort (·.1 ≤ ·.1)).map (·.2)

/-- A value that differs a little from `value`. -/
partial def Shape.tweak (shape : Shape) (value : Value) : Gen Value := do
  let shape := shape.stored
  if let some item := shape.item? then
    unless item.isSupported do return value
    let items := shape.items value
    let i ← below items.length
    let some old := items[i]? | return shape.ofItems [← item.random]
    let gap ← below (items.length + 1)
    return ← shape.ofItems <$> match ← below 6 with
      | 0 => pure (items.eraseIdx i)
      | 1 => pure (items.insertIdx gap old)
      | 2 => items.insertIdx gap <$> item.random
      | 3 => shuffle items
      | _ => items.set i <$> item.tweak old
  match shape.form, value with
  | .nat, .num n => return .num (max 0 (n + (← pick #[-1, 1, 1, 2])))
  | .int, .num n => return .num (n + (← pick #[-2, -1, 1, 2]))
  | .data _ variants _, .ctor tag fields =>
    let (some variant, true) := (variants.find? (·.tag == tag), (← below 4) != 0) | shape.random
    let i ← below fields.size
    return .ctor tag (fields.set! i (← (shape.fields variant)[i]!.tweak fields[i]!))
  | _, _ => shape.random

end Bridge.Refute
