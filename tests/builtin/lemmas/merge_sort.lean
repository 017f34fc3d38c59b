def halve : List Nat → List Nat × List Nat
  | [] => ([], [])
  | x :: r => let (a, b) := halve r; (x :: b, a)
def mrg : List Nat → List Nat → List Nat
  | [], b => b
  | a, [] => a
  | x :: a, y :: b => if x ≤ y then x :: mrg a (y :: b) else y :: mrg (x :: a) b
def ms : Nat → List Nat → List Nat
  | 0, l => l
  | n + 1, l => if l.length ≤ 1 then l else mrg (ms n (halve l).1) (ms n (halve l).2)
theorem ms_perm (l : List Nat) : (ms l.length l).Perm l := by sorry
