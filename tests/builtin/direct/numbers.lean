def ceilDiv (a b : Nat) : Nat := (a + b - 1) / b

theorem ceilDiv_spec (a b : Nat) (h : 0 < b) : a ≤ ceilDiv a b * b ∧ ceilDiv a b * b < a + b := by
  sorry

theorem index_lt (row col rows cols : Nat) (h : row < rows) (k : col < cols) :
    row * cols + col < rows * cols := by sorry

theorem multiple_iff (n d : Int) : n % d = 0 ↔ ∃ k, n = k * d := by sorry

theorem squares_ge (a b : Int) : 2 * a * b ≤ a * a + b * b := by sorry

theorem cube_nonneg (a : Int) (h : 0 ≤ a) : 0 ≤ 6 * a * a * a := by sorry

theorem even_product (n : Nat) : 2 * (n * (n + 1) / 2) = n * (n + 1) := by sorry

theorem percent_le (price rate : Nat) (h : rate ≤ 100) : price * rate / 100 ≤ price := by sorry

theorem common_divisor (a b d : Nat) (h : d ∣ a) : d ∣ b % a ↔ d ∣ b := by sorry

theorem square_step (b e : Nat) (h : e % 2 = 1) : b * (b * b) ^ (e / 2) = b ^ e := by sorry

theorem root_unique (n r s : Nat) (h : r * r ≤ n) (k : n < (s + 1) * (s + 1)) : r ≤ s := by sorry

theorem proper_divisor (n d : Nat) (h : d ∣ n) (k : d ≠ n) (pos : 0 < n) : d ≤ n / 2 := by sorry

theorem low_bits (x : UInt32) : x &&& 255 < 256 := by sorry

theorem xor_back (x y : UInt64) : (x ^^^ y) ^^^ y = x := by sorry

theorem nibbles (x : UInt8) : (x >>> 4) <<< 4 ||| (x &&& 15) = x := by sorry

inductive Light | red | amber | green

def Light.next : Light → Light
  | .red => .green
  | .green => .amber
  | .amber => .red

theorem next_thrice (l : Light) : l.next.next.next = l := by sorry

theorem next_onto (l : Light) : ∃ m : Light, m.next = l := by sorry
