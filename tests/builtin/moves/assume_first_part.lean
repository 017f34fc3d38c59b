def winner (votes : List Nat) (names : List Nat) : Option Nat :=
  names.find? fun n => votes.length < 2 * votes.count n

theorem winner_alone (votes names : List Nat) (w : Nat) (h : winner votes names = some w) :
    votes.length < 2 * votes.count w ∧ ∀ n, n ≠ w → 2 * votes.count n < votes.length := by
  sorry
