def strip (s : String) (c : Char) : String :=
  let rec go (cs : List Char) (acc : String) : String := match cs with
    | [] => acc | d :: r => if d = c then go r acc else go r (acc.push d)
  go s.toList ""
theorem t (s : String) (c : Char) : (strip s c).toList = s.toList.filter (· ≠ c) := by sorry
