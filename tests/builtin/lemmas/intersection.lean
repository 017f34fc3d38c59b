def common (a b : Array Int) : Array Int := Id.run do
  let mut r := #[]
  for x in a do
    if b.contains x && !r.contains x then r := r.push x
  return r
theorem common_spec (a b : Array Int) : (∀ x, x ∈ common a b ↔ x ∈ a ∧ x ∈ b) ∧ (common a b).toList.Nodup := by
  sorry
