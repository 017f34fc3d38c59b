def bits (n : Nat) : List Bool := if n = 0 then [] else (n % 2 == 1) :: bits (n / 2)

def ofBits : List Bool → Nat
  | [] => 0
  | b :: bs => b.toNat + 2 * ofBits bs

theorem ofBits_bits (n : Nat) : ofBits (bits n) = n := by
  sorry
