def scale (xs : List Nat) : List Nat :=
  let rec go : List Nat → Nat → List Nat
    | [], _ => [] | x :: r, k => k * x :: go r (k + 1)
  go xs 1
theorem t (xs : List Nat) : (scale xs).length = xs.length ∧ ∀ i, i < xs.length → (scale xs)[i]! = (i + 1) * xs[i]! := by sorry
