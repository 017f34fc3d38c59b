def place (x : Nat) : List Nat → List Nat
  | [] => [x]
  | y :: ys => if x ≤ y then x :: y :: ys else y :: place x ys

def isort : List Nat → List Nat
  | [] => []
  | x :: xs => place x (isort xs)

theorem isort_correct (xs : List Nat) : (isort xs).Pairwise (· ≤ ·) ∧ (isort xs).Perm xs := by
  sorry
