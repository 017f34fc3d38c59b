def cubes (n : Nat) : Nat :=
  let rec go (i acc : Nat) : Nat := if i > n then acc else go (i + 1) (acc + i * i * i)
  termination_by n + 1 - i
  go 1 0
theorem cubes_spec (n : Nat) : 4 * cubes n = (n * (n + 1)) ^ 2 := by
  sorry
