def bisect (a : Array Nat) (key lo hi : Nat) : Option Nat :=
  if lo < hi then
    let mid := (lo + hi) / 2
    if a[mid]! = key then some mid
    else if a[mid]! < key then bisect a key (mid + 1) hi
    else bisect a key lo mid
  else none

def Ascending (a : Array Nat) : Prop := ∀ i j, i < j → j < a.size → a[i]! ≤ a[j]!

theorem bisect_correct (a : Array Nat) (key : Nat) (sorted : Ascending a) :
    (∀ i, bisect a key 0 a.size = some i → i < a.size ∧ a[i]! = key) ∧
    (bisect a key 0 a.size = none → ∀ i < a.size, a[i]! ≠ key) := by
  sorry
