"""Lean texts that several tests use."""

DEFINITIONS = """\
def app : List Nat → List Nat → List Nat
  | [], ys => ys
  | x :: xs, ys => x :: app xs ys

def rev : List Nat → List Nat
  | [] => []
  | x :: xs => app (rev xs) [x]

"""

LISTS = DEFINITIONS + "theorem spec (xs : List Nat) : app xs [] = xs := by\n  sorry\n"
LISTS_PROOF = "induction xs <;> simp [app, *]"

# Nothing in the statement suggests the witness, 37 * n + 1.
SQUARE = "theorem square (n : Nat) : ∃ k, k * k = 1369 * n ^ 2 + 74 * n + 1 := by\n  sorry\n"
SQUARE_PROOF = "exact ⟨37 * n + 1, by grind⟩"
