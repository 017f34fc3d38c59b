def fib : Nat → Nat
  | 0 => 0
  | 1 => 1
  | n + 2 => fib n + fib (n + 1)

def fibLoop (n : Nat) : Nat := Id.run do
  let mut a := 0
  let mut b := 1
  for _ in List.range n do
    (a, b) := (b, a + b)
  return a

theorem fibLoop_eq (n : Nat) : fibLoop n = fib n := by
  sorry
