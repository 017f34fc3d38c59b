def power (base exponent : Nat) : Nat := go base exponent 1
where go (b e acc : Nat) : Nat :=
  if e = 0 then acc else go (b * b) (e / 2) (if e % 2 = 1 then acc * b else acc)

theorem power_eq (base exponent : Nat) : power base exponent = base ^ exponent := by
  sorry
