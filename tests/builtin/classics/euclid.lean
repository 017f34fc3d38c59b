def euclid (a b : Nat) : Nat := if _h : a = 0 then b else euclid (b % a) a
termination_by a
decreasing_by exact Nat.mod_lt _ (by omega)

theorem euclid_correct (a b : Nat) :
    euclid a b ∣ a ∧ euclid a b ∣ b ∧ ∀ d, d ∣ a → d ∣ b → d ∣ euclid a b := by
  sorry
