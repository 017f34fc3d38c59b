/-! A hole in each place where people leave one. All can be filled. -/

theorem calc_term (a b c : Nat) (h : a ≤ b) (k : b < c) : a < c + 1 :=
  calc a ≤ b := sorry
    _ < c := by sorry
    _ < c + 1 := sorry

theorem calc_tactic (a b : Nat) : a + b + 0 = b + a := by
  calc
    a + b + 0 = a + b := by sorry
    _ = b + a := by
      sorry

def pick (a : Array Nat) (i : Nat) (h : i + 1 < a.size) : Nat :=
  if a[i]'sorry > 0 then a[i + 1]'sorry else 0

theorem pick_nonneg (a : Array Nat) (i : Nat) (h : i + 1 < a.size) : pick a i h ≤ a[i+1] := by sorry

def nested : { a : Fin 3 // a.val = 1 } := ⟨⟨1, sorry⟩, sorry⟩

theorem with_where (n : Nat) : n < n + 2 := Nat.lt_trans (aux n) sorry
where aux (m : Nat) : m < m + 1 := sorry

def sumTo (n : Nat) : Nat := go 0 0
where
  go (i acc : Nat) : Nat := if _h : i < n then go (i + 1) (acc + i) else acc
  termination_by n - i
  decreasing_by sorry

def withLetRec (n : Nat) : Fin (n + 1) :=
  let rec go : Nat → Fin (n + 1)
    | 0 => ⟨0, sorry⟩
    | k + 1 => go k
  go n

class Pos (n : Nat) : Prop where pos : 0 < n
instance : Pos 3 := ⟨sorry⟩
instance (n : Nat) : Pos (n + 1) where
  pos := sorry
instance : Inhabited (Fin 5) := { default := ⟨2, by sorry⟩ }
instance : Decidable (1 = 1) := isTrue sorry

structure Config where
  slot : Fin 4 := ⟨1, sorry⟩

theorem goals_alike (a b : Nat) (xs : List Nat) : a ≤ a + b ∧ xs.reverse.reverse = xs := by
  constructor <;> sorry

def stutter : List Nat → List Nat
  | [] => []
  | x :: xs => x :: x :: stutter xs
def triple : Nat → Nat
  | 0 => 0
  | x + 1 => triple x + 3

theorem goals_that_differ (n : Nat) (xs : List Nat) : triple n = 3 * n ∧ (stutter xs).length = 2 * xs.length := by
  constructor
  all_goals sorry

theorem repeated (n : Nat) : n ≤ n ∧ n < n + 1 := by
  constructor
  repeat sorry

theorem decided_later (a b : Nat) (h : a + 1 ≤ b) : a ≤ b := by
  apply Nat.le_trans
  sorry
  exact h

theorem aligned (n : Nat) : triple n = 3 * n ∧ n ≤ n := ⟨sorry, by skip
                                                                   omega⟩

theorem between_semicolons (xs : List Nat) : True → (stutter xs).length = 2 * xs.length ∧ True := by intro _; constructor; sorry; trivial

theorem showing (n : Nat) : n ≤ n + 1 := show n ≤ n + 1 from sorry

theorem suffices_obtain (n : Nat) : n ≤ n + 1 := by
  suffices h : n < n + 1 by sorry
  obtain ⟨k, hk⟩ : ∃ k, k = n := sorry
  exact (sorry)

theorem implicit_binder : ∀ {n : Nat}, n ≤ n + 1 := sorry

theorem shared_arm : ∀ o : Option Bool, o.isSome ∨ o.isNone
  | none | some true => sorry
  | some false => by simp

theorem in_statement : #[1, 2][0]'sorry = 1 := sorry

def inDo (a : Array Nat) : Nat := Id.run do
  let mut s := 0
  for h : i in List.range a.size do
    s := s + a[i]'(by sorry)
  return s

partial def spin (n : Nat) : Fin 3 := if n = 0 then ⟨0, sorry⟩ else spin n

universe u
theorem polymorphic {α : Type u} {β : Sort _} (a : α) (b : β) : [a].length = 1 ∧ b = b := sorry
theorem rw_arg (a b : Nat) : a + b = b + a := by rw [show a + b = b + a from sorry]
mutual
theorem first_half : ∀ n : Nat, n ≤ n + n
  | 0 => sorry
  | n + 1 => by have := second_half n; omega
theorem second_half : ∀ n : Nat, n ≤ n + n + n
  | 0 => by omega
  | n + 1 => by have := first_half n; omega
end
theorem afterMutual : 3 ≤ 3 + 3 + 3 ∧ 1 = 1 := ⟨second_half 3, sorry⟩
