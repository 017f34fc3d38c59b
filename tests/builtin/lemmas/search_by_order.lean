def Rising : List Nat → Prop
  | [] => True
  | x :: xs => (∀ y ∈ xs, x < y) ∧ Rising xs

def drop (x : Nat) : List Nat → List Nat
  | [] => []
  | y :: ys => if x = y then ys else if x < y then y :: ys else y :: drop x ys

def dropAll (xs : List Nat) : List Nat → List Nat
  | [] => xs
  | y :: ys => drop y (dropAll xs ys)

theorem dropped (xs ys : List Nat) (h : Rising xs) (z : Nat) :
    z ∈ dropAll xs ys ↔ z ∈ xs ∧ z ∉ ys := sorry
