def app {α} : List α → List α → List α
  | [], ys => ys
  | x :: xs, ys => x :: app xs ys
def rv {α} : List α → List α
  | [] => []
  | x :: xs => app (rv xs) [x]
theorem rv_rv {α} (l : List α) : rv (rv l) = l := by sorry
