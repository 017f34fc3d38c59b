inductive T where
  | nil | node (l : T) (k : Int) (r : T)
def T.All (p : Int → Prop) : T → Prop
  | nil => True
  | node l k r => l.All p ∧ p k ∧ r.All p
def T.Ok : T → Prop
  | nil => True
  | node l k r => l.All (· < k) ∧ r.All (k < ·) ∧ l.Ok ∧ r.Ok
def T.ins (x : Int) : T → T
  | nil => node nil x nil
  | node l k r => if x < k then node (l.ins x) k r else if k < x then node l k (r.ins x) else node l k r
theorem ok_ins (t : T) (x : Int) (h : t.Ok) : (t.ins x).Ok := by sorry
