def peak (a : Array Int) : Int := Id.run do
  let mut best := a[0]!
  for i in [1:a.size] do
    if a[i]! > best then best := a[i]!
  return best

theorem peak_correct (a : Array Int) (h : 0 < a.size) :
    (∀ i < a.size, a[i]! ≤ peak a) ∧ ∃ i < a.size, a[i]! = peak a := by
  sorry
