inductive Tree where
  | leaf
  | node (left : Tree) (key : Nat) (right : Tree)

def Tree.keys : Tree → List Nat
  | leaf => []
  | node l k r => l.keys ++ k :: r.keys

def Tree.add (x : Nat) : Tree → Tree
  | leaf => node leaf x leaf
  | node l k r =>
    if x < k then node (l.add x) k r else if k < x then node l k (r.add x) else node l k r

theorem add_keeps_order (t : Tree) (x : Nat) (h : t.keys.Pairwise (· < ·)) :
    (t.add x).keys.Pairwise (· < ·) ∧ x ∈ (t.add x).keys := by
  sorry
