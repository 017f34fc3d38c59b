def exchange (a : Array Int) (i j : Nat) : Array Int := (a.set! i a[j]!).set! j a[i]!
theorem exchange_perm (a : Array Int) (i j : Nat) (hi : i < a.size) (hj : j < a.size) :
    (exchange a i j).toList.Perm a.toList := by
  sorry

def evensFirst (xs : List Nat) : List Nat :=
  let (even, odd) := xs.partition (· % 2 = 0)
  odd.reverse ++ even
theorem evensFirst_perm (x : Nat) (xs : List Nat) : (evensFirst xs ++ [x]).Perm (x :: xs) := by
  sorry

theorem one_winner (votes : List String) (a b : String) (h : 2 * votes.count a > votes.length)
    (other : b ≠ a) : 2 * votes.count b < votes.length := by
  sorry

inductive Rose | node (size : Nat) (children : List Rose)
def Rose.children : Rose → List Rose | .node _ children => children
theorem Rose.smaller {r c : Rose} (h : c ∈ r.children) : sizeOf c < sizeOf r := by
  cases r; have := List.sizeOf_lt_of_mem h; simp [children] at *; omega
def Rose.Narrow (r : Rose) : Prop :=
  r.children.length ≤ 2 ∧ ∀ c, (h : c ∈ r.children) → c.Narrow
termination_by sizeOf r
decreasing_by exact Rose.smaller h
theorem narrow_pair (a b : Rose) (n : Nat) (ha : a.Narrow) (hb : b.Narrow) :
    (Rose.node n [a, b]).Narrow := by
  sorry
