def fact : Nat → Nat
  | 0 => 1
  | n + 1 => (n + 1) * fact n

def factFrom : Nat → Nat → Nat
  | 0, acc => acc
  | n + 1, acc => factFrom n ((n + 1) * acc)

theorem factFrom_one (n : Nat) : factFrom n 1 = fact n := by
  sorry
