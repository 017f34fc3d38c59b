theorem spread_le (a : Array Int) (x y : Int) (hx : x ∈ a) (hy : y ∈ a)
    (close : ∀ i j, i < j → j < a.size → a[i]! ≤ a[j]! ∧ a[j]! ≤ a[i]! + 3) : x - y ≤ 3 := by
  sorry
