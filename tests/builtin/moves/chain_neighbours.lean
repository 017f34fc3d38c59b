theorem first_is_least (a : Array Int) (rising : ∀ i, i + 1 < a.size → a[i]! ≤ a[i + 1]!)
    (j k : Nat) (order : j < k) (h : k < a.size) : a[j]! - 1 < a[k]! := by
  sorry
