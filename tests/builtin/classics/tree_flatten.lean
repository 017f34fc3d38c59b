inductive Tree (α : Type) where
  | tip
  | fork (left : Tree α) (item : α) (right : Tree α)

def Tree.items {α : Type} : Tree α → List α
  | tip => []
  | fork l x r => l.items ++ x :: r.items

def Tree.itemsOnto {α : Type} : Tree α → List α → List α
  | tip, acc => acc
  | fork l x r, acc => l.itemsOnto (x :: r.itemsOnto acc)

theorem itemsOnto_nil {α : Type} (t : Tree α) : t.itemsOnto [] = t.items := by
  sorry
