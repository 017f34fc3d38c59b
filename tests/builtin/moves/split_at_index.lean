def offset (lines : List String) (i : Nat) : Nat := ((lines.take i).map String.length).sum

theorem line_ends_at_next_offset (lines : List String) (i : Nat) (h : i < lines.length) :
    (lines.flatMap String.toList).take (offset lines (i + 1)) =
      (lines.take i).flatMap String.toList ++ (lines.getD i "").toList := by
  sorry
