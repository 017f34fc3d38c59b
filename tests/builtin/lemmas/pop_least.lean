inductive T where
  | leaf
  | node (l : T) (x : Nat) (r : T)

def T.items : T → List Nat
  | .leaf => []
  | .node l x r => l.items ++ x :: r.items

def T.Ordered : T → Prop
  | .leaf => True
  | .node l x r => l.Ordered ∧ r.Ordered ∧ (∀ y ∈ l.items, y < x) ∧ ∀ y ∈ r.items, x < y

def T.least : T → Option (Nat × T)
  | .leaf => none
  | .node l x r =>
    match l.least with
    | none => some (x, r)
    | some (m, rest) => some (m, .node rest x r)

theorem reroot (t rest : T) (m : Nat) (ordered : t.Ordered) (h : t.least = some (m, rest)) :
    ∀ y ∈ t.items, y = m ∨ m < y := sorry
