def largestAt (a : Array Nat) (start : Nat) : Nat :=
  (List.range (a.size - start)).foldl
    (fun best k => if a[best]! < a[start + k]! then start + k else best) start

def descending (a : Array Nat) : Array Nat :=
  (List.range a.size).foldl (fun b i => b.swapIfInBounds i (largestAt b i)) a

theorem descending_sorted (a : Array Nat) (i j : Nat) (hi : i < j) (hj : j < (descending a).size) :
    (descending a)[j]! ≤ (descending a)[i]! := by
  sorry
