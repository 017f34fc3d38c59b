def dd : List Nat → List Nat | [] => [] | x :: r => if x ∈ r then dd r else x :: dd r
theorem dd_ok (l : List Nat) : (dd l).Nodup ∧ (dd l).length ≤ l.length := by sorry
