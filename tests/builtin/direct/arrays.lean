import Std

def hasAdjacent (a : Array Int) : Bool :=
  (List.range (a.size - 1)).any fun i => a[i]! + 1 == a[i + 1]!

theorem hasAdjacent_spec (a : Array Int) :
    hasAdjacent a ↔ ∃ i, i + 1 < a.size ∧ a[i + 1]! - a[i]! = 1 := by sorry

def insertAt (a b : Array Nat) (k : Nat) : Array Nat := a.extract 0 k ++ b ++ a.extract k a.size

theorem insertAt_spec (a b : Array Nat) (k : Nat) (h : k ≤ a.size) :
    (insertAt a b k).size = a.size + b.size ∧
    (List.range b.size).all (fun i => (insertAt a b k)[k + i]! = b[i]!) ∧
    ∀ i, k ≤ i → i < a.size → (insertAt a b k)[i + b.size]! = a[i]! := by sorry

def above (a : Array Int) (n : Int) : Bool := a.all (n < ·)

theorem above_spec (a : Array Int) (n : Int) : above a n = false ↔ ∃ x ∈ a.toList, x ≤ n := by sorry

def firstNegative (a : Array Int) : Option Int := a.find? (· < 0)

theorem firstNegative_spec (a : Array Int) (x : Int) (h : firstNegative a = some x) :
    ∃ i < a.size, a[i]! = x ∧ ∀ j < i, 0 ≤ a[j]! := by sorry

def squares (n : Nat) : Array Nat := (Array.range n).map fun i => i * i

theorem squares_sorted (n : Nat) : (squares n).toList.Pairwise (· < ·) := by sorry

theorem total_toList (a : Array Int) : a.foldl (· + ·) 0 = a.toList.sum := by sorry

theorem below_middle (a : Array Int) (key : Int) (mid : Nat) (inside : mid < a.size)
    (sorted : ∀ i j, i < j → j < a.size → a[i]! ≤ a[j]!) (h : a[mid]! < key) :
    ∀ i < mid + 1, a[i]! ≠ key := by sorry

def distinct (a : Array Nat) : Std.HashSet Nat := Std.HashSet.ofList a.toList

theorem distinct_spec (a : Array Nat) : ∀ i < a.size, (distinct a).contains a[i]! := by sorry

def bump (m : Std.HashMap Nat Nat) (k : Nat) := m.insert k (m.getD k 0 + 1)

theorem bump_spec (m : Std.HashMap Nat Nat) (k j : Nat) : m.getD j 0 ≤ (bump m k).getD j 0 := by
  sorry

def sumTo (n : Nat) : Nat := Id.run do
  let mut total := 0
  for i in 0...n do
    total := total + i
  return total

theorem sumTo_eq (n : Nat) : sumTo n = (List.range n).sum := by sorry
