def qs : List Nat → List Nat
  | [] => []
  | p :: r => qs (r.filter (· < p)) ++ p :: qs (r.filter (p ≤ ·))
termination_by l => l.length
decreasing_by all_goals (simp; first | exact Nat.lt_succ_of_le (List.length_filter_le _ _) | exact Nat.lt_succ_of_le (Nat.le_trans (List.length_filter_le _ _) (by simp)))
theorem qs_ok (l : List Nat) : (qs l).Pairwise (· ≤ ·) := by sorry
