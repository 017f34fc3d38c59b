/-! Proofs that a change to the code has broken. -/

inductive Shape where
  | dot | line (n : Nat) | box (w h : Nat)
def Shape.area : Shape → Nat
  | dot => 0
  | line _ => 0
  | box w h => w * h + 0
def Shape.size : Shape → Nat
  | dot => 0
  | line n => n
  | box w h => w * h + 1

theorem newArm (s : Shape) : s.area ≤ s.size := by
  cases s with
  | dot => decide
  | line n => simp [Shape.area]

theorem newCase : ∀ s : Shape, s.area ≤ s.size
  | .dot => by decide
  | .line n => by simp [Shape.area]

theorem goneArm (s : Shape) : s.area ≤ s.size := by
  cases s with
  | dot => decide
  | ring r => simp
  | line n => simp [Shape.area]
  | box w h => simp [Shape.area, Shape.size]

theorem goneLemma (a b : Nat) (h : a < b) : a + 1 ≤ b + 1 := by
  have k : a ≤ b := old_lemma h
  have j : a + 1 ≤ b + 1 := Nat.succ_le_succ k
  exact j

theorem extraStep (a : Nat) : a + 0 = a := by
  simp
  rfl

theorem noProgress (a b : Nat) (h : a < b) : a ≤ b := by
  rw [Nat.add_comm]
  exact Nat.le_of_lt h

theorem short (a b : Nat) (h : a < b) : a ≤ b ∧ a ≠ b := by
  constructor
  · exact Nat.le_of_lt h

theorem wrongStep (n : Nat) : n ≤ 2 * n := by
  have h : n < 2 * n := by omega
  exact Nat.le_of_lt h

theorem term (n : Nat) : n ≤ n + 2 := Nat.le_succ n

theorem nowFalse (s : Shape) : s.area = s.size := by
  cases s <;> rfl

def brokenProgram (n : Nat) : Nat := n + nope

theorem brokenStatement : nope = 1 + "a" := by simp

def field (n : Nat) : Fin (n + 2) := ⟨n, Nat.lt_succ_self n⟩

def down (n : Nat) : Nat := if _h : n < 3 then 0 else down (n - 3)
termination_by n
decreasing_by exact Nat.lt_succ_self _

theorem mixed (a : Nat) : a ≤ a + 1 ∧ a ≤ a + 2 := by
  constructor
  · exact Nat.le_refl a
  · sorry

theorem calcStep (a b : Nat) : a + b + 0 = b + a :=
  calc a + b + 0 = a + b := Nat.add_zero _
    _ = b + a := Nat.mul_comm a b

theorem user (n : Nat) : n ≤ n + 2 := term n
