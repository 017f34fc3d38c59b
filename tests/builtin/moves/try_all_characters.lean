def rotate (c : Char) : Char :=
  if c.isLower then Char.ofNat ((c.toNat - 84) % 26 + 97)
  else if c.isUpper then Char.ofNat ((c.toNat - 52) % 26 + 65) else c

theorem rotate_twice (cs : List Char) (h : ∀ c ∈ cs, c.isAlpha) (i : Nat) (hi : i < cs.length) :
    rotate ((cs.map rotate)[i]!) = cs[i]! ∧ ((cs.map rotate)[i]!).toUpper ≠ cs[i]!.toUpper := by
  sorry
