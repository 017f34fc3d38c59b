def weave : List Nat → List Nat → List Nat
  | [], ys => ys
  | xs, [] => xs
  | x :: xs, y :: ys => if y < x then y :: weave (x :: xs) ys else x :: weave xs (y :: ys)

theorem weave_correct (xs ys : List Nat) (hx : xs.Pairwise (· ≤ ·)) (hy : ys.Pairwise (· ≤ ·)) :
    (weave xs ys).Pairwise (· ≤ ·) ∧ (weave xs ys).Perm (xs ++ ys) := by
  sorry
