def distinct (xs : List Nat) : List Nat :=
  xs.foldl (fun kept x => if x ∈ kept then kept else kept ++ [x]) []

theorem distinct_correct (xs : List Nat) : (distinct xs).Nodup ∧ ∀ x, x ∈ distinct xs ↔ x ∈ xs := by
  sorry
