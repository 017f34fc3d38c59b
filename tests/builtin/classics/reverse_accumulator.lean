def revOnto {α : Type} : List α → List α → List α
  | [], acc => acc
  | x :: xs, acc => revOnto xs (x :: acc)

def rev {α : Type} (xs : List α) : List α := revOnto xs []

theorem rev_eq {α : Type} (xs : List α) : rev xs = xs.reverse := by
  sorry
