inductive Tree where
  | leaf
  | node (left : Tree) (key : Nat) (value : String) (right : Tree)

def Tree.insert (k : Nat) (v : String) : Tree → Tree
  | leaf => node leaf k v leaf
  | node l key value r =>
    if k < key then node (l.insert k v) key value r
    else if key < k then node l key value (r.insert k v)
    else node l k v r

def Tree.lookup (k : Nat) : Tree → Option String
  | leaf => none
  | node l key value r => if k < key then l.lookup k else if key < k then r.lookup k else some value

theorem lookup_insert (t : Tree) (k j : Nat) (v : String) :
    (t.insert k v).lookup j = if j = k then some v else t.lookup j := by
  sorry
