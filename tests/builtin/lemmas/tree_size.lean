inductive T where | l | n (a : T) (b : T)
def T.size : T → Nat | l => 0 | n a b => a.size + b.size + 1
def T.flip : T → T | l => l | n a b => n b.flip a.flip
def T.graft (s : T) : T → T | l => s | n a b => n (graft s a) b
def build : Nat → T | 0 => .l | k + 1 => (T.n .l .l).graft (build k).flip
theorem size_build (k : Nat) : (build k).size = k := by sorry
