def rising : List Int → Bool
  | [] => true | [_] => true | a :: b :: r => if a < b then rising (b :: r) else false
theorem t (xs : List Int) : rising xs ↔ ∀ i, i + 1 < xs.length → xs[i]! < xs[i + 1]! := by sorry
