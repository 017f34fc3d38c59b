def shortest (xs : List String) : Option String :=
  match xs with
  | [] => none
  | h :: t => some (t.foldl (fun b s => if s.length < b.length then s else b) h)
theorem shortest_spec (xs : List String) : match shortest xs with
  | none => xs = []
  | some r => r ∈ xs ∧ ∀ s ∈ xs, r.length ≤ s.length := by
  sorry
