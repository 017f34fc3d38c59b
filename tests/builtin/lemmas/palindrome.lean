def mirrored (a : Array Nat) : Bool :=
  let rec go (l r : Nat) : Bool :=
    if l ≥ r then true else if a[l]! = a[r]! then go (l + 1) (r - 1) else false
  go 0 (a.size - 1)
theorem mirrored_spec (a : Array Nat) : mirrored a = true ↔ a.toList = a.toList.reverse := by
  sorry
