def position (a : Array Nat) (key : Nat) : Option Nat := Id.run do
  for i in [0:a.size] do
    if a[i]! = key then return some i
  return none

theorem position_correct (a : Array Nat) (key : Nat) :
    match position a key with
    | some i => i < a.size ∧ a[i]! = key ∧ ∀ j < i, a[j]! ≠ key
    | none => ∀ j < a.size, a[j]! ≠ key := by
  sorry
