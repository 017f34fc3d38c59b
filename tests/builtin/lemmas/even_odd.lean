mutual
def ev : Nat → Bool | 0 => true | n + 1 => od n
def od : Nat → Bool | 0 => false | n + 1 => ev n
end
theorem ev_ok (n : Nat) : ev n = true ↔ n % 2 = 0 := by sorry
