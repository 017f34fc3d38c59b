def fee (prices : List Nat) : Nat :=
  if (prices.map fun p => 3 * p + p).sum > 100 then 0 else 5

theorem fee_free (prices : List Nat) :
    fee prices = 0 ↔ (prices.flatMap fun p => [p, p, p, p]).sum > 100 := by
  sorry
