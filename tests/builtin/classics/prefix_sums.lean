def runningTotals (xs : List Nat) : Array Nat := Id.run do
  let mut totals := #[]
  let mut sum := 0
  for x in xs do
    sum := sum + x
    totals := totals.push sum
  return totals

theorem runningTotals_correct (xs : List Nat) :
    (runningTotals xs).size = xs.length ∧
    ∀ i < xs.length, (runningTotals xs)[i]! = (xs.take (i + 1)).sum := by
  sorry
