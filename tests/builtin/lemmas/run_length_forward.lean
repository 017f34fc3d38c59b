def go (c : Nat) (n : Nat) : List Nat → List (Nat × Nat)
  | [] => [(c, n)]
  | d :: r => if d = c then go c (n + 1) r else (c, n) :: go d 1 r
def enc : List Nat → List (Nat × Nat) | [] => [] | c :: r => go c 1 r
def dec (l : List (Nat × Nat)) : List Nat := l.flatMap fun (c, n) => List.replicate n c
theorem dec_enc (l : List Nat) : dec (enc l) = l := by sorry
