def place (x : Nat) : List Nat → List Nat
  | [] => [x]
  | y :: ys => if x ≤ y then x :: y :: ys else y :: place x ys

def arrange (xs : List Nat) : List Nat := xs.foldr place []

theorem arrange_rises (xs : List Nat) :
    ∀ i j, i < j → j < (arrange xs).length → (arrange xs)[i]! ≤ (arrange xs)[j]! := by
  sorry
