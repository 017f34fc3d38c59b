/-! Every theorem here is false, and has a disproof that the refuter can find. -/

theorem truncated (balance amount : Nat) : balance - amount + amount = balance := sorry
theorem closed : [1, 2].reverse = [1, 2] := sorry
theorem negative (x : Int) : x.natAbs = x := sorry
theorem byte (x : UInt8) : x < x + 1 := sorry
theorem word (x : UInt64) : x ≤ x * 2 := sorry
theorem signed (x : Int8) : x < 0 → 0 < -x := sorry
theorem bits (x : BitVec 8) : (x + x) / 2 = x := sorry
theorem any_width (w : Nat) (x : BitVec w) : x + x = 0 := sorry
theorem char (c : Char) : c.toUpper.toLower = c := sorry
theorem string (s t : String) : s ++ t = t ++ s := sorry
theorem words (s : String) : (s.splitOn " ").length = 1 := sorry
theorem bytes (s : String) : s.utf8ByteSize = s.length := sorry
theorem printed (n : Nat) : (toString n).length = 1 := sorry
theorem float (x : Float) : (x == x) = true := sorry
theorem option (o : Option Nat) (p : Nat × Bool) : o.getD p.1 ≤ p.1 := sorry
theorem fin (n : Nat) (i j : Fin n) : i ≤ j := sorry
theorem subtype (x : { n : Nat // n % 7 = 3 }) : x.val < 10 := sorry
theorem vector (v : Vector Nat 3) : v[0] ≤ v[2] := sorry
theorem indexed (a : Array Nat) (i : Nat) (h : i < a.size) : a[i] ≤ a[0] := sorry
theorem type_variable {α : Type} (xs : List α) : xs.reverse = xs := sorry
theorem any_universe {α : Type u} [DecidableEq α] (xs : List α) : xs.eraseDups = xs := sorry
theorem needs_int {α : Type} [Neg α] (x : α) : -x = x := sorry
theorem function (f : Nat → Nat) (a b : Nat) (h : a ≤ b) : f a ≤ f b := sorry
theorem predicate (p q : Nat → Prop) (h : ∃ x, p x) : q 0 → p 0 := sorry
theorem propositions (p q : Prop) : p ∨ q → p := sorry
theorem functions_differ : (fun n : Nat => n - 1 + 1) = id := sorry

def remap (port : Nat) : Nat := if port = 8443 then 443 else port
theorem literal (port : Nat) (h : 1024 ≤ port) : 1024 ≤ remap port := sorry

def role (name : String) : Nat := if name = "admin" then 1 else 0
theorem string_literal (name : String) : role name = 0 := sorry

inductive Tree where
  | leaf
  | node (left : Tree) (key : Nat) (right : Tree)

def Tree.mirror : Tree → Tree
  | leaf => leaf
  | node l k r => node r.mirror k l.mirror

theorem no_instances (t : Tree) : t.mirror = t := sorry

inductive Rose where
  | node (label : Nat) (children : List Rose)

def Rose.size : Rose → Nat
  | node _ children => 1 + (children.map size).sum

theorem nested (t : Rose) : t.size < 3 := sorry

structure Window where
  low : Nat
  high : Nat
  ordered : low ≤ high

theorem proof_field (w : Window) : w.high - w.low < 4 := sorry

theorem sorted (xs : List Nat) (h : xs.Pairwise (· < ·)) : xs.length < 6 := sorry
theorem distinct (xs ys : List Int) (h : (xs ++ ys).Nodup) (e : xs.length = ys.length) :
    xs.length < 3 := sorry
theorem solved (xs : List Nat) (n : Nat) (h : n = 1000 * xs.sum + 17) : n < 2000 := sorry
theorem permuted (xs ys : List Nat) (h : xs.Perm ys) : xs.take 3 = ys.take 3 := sorry

inductive Ascending : List Nat → Prop
  | nil : Ascending []
  | one (x) : Ascending [x]
  | cons {x y rest} : x ≤ y → Ascending (y :: rest) → Ascending (x :: y :: rest)

theorem inductive_predicate (xs : List Nat) (h : Ascending xs) : Ascending xs.reverse := sorry

def Positive : List Int → Prop
  | [] => True
  | x :: xs => 0 < x ∧ Positive xs

theorem recursive_predicate (xs : List Int) (h : Positive xs) : Positive (xs.map (· - 1)) := sorry

def halvings (n : Nat) : Nat := if h : n ≤ 1 then 0 else 1 + halvings (n / 2)
theorem well_founded (n : Nat) : halvings n < 3 := sorry

def ackermann : Nat → Nat → Nat
  | 0, n => n + 1
  | m + 1, 0 => ackermann m 1
  | m + 1, n + 1 => ackermann m (ackermann (m + 1) n)

theorem lexicographic (m n : Nat) : ackermann m n ≤ m + n + 1 := sorry
theorem merge_sort (xs : List Nat) : xs.mergeSort = xs := sorry

def total (a : Array Nat) : Nat := Id.run do
  let mut sum := 0
  for i in [1:a.size] do sum := sum + a[i]!
  return sum

theorem for_loop (a : Array Nat) : total a = a.sum := sorry

def triangle (n : Nat) : Nat := Id.run do
  let mut sum := 0
  for i in 0...n do sum := sum + i
  return sum

theorem range_loop (n : Nat) : 2 * triangle n = n * (n + 1) := sorry
theorem panics (xs : List Nat) (i : Nat) : xs[i]! ∈ xs := sorry

def firstOdd (xs : List Nat) : Option Nat := xs.mergeSort.findIdx? (· % 2 = 1)

def FirstOdd (xs : List Nat) : Option Nat → Prop
  | some i => xs[i]! % 2 = 1 ∧ ∀ j, xs[j]! % 2 = 1 → i ≤ j
  | none => ∀ x ∈ xs, x % 2 = 0

theorem match_in_spec (xs : List Nat) : FirstOdd xs (firstOdd xs) := sorry

theorem unbounded_forall (n : Nat) : n = 0 ∨ ∀ k : Int, k * k ≠ n := sorry
theorem unbounded_exists (n : Nat) (h : ∃ k : Nat, n = 2 ^ k) : n < 5 := sorry
theorem no_witness (n : Nat) : ∃ k : Int, n = 2 * k := sorry
theorem oddly_bounded (a : Array Nat) (h : ∀ i j, i < j → j < a.size → a[i]! < a[j]!) :
    a.size < 3 := sorry
theorem bounded_exists (xs : List Nat) (h : xs ≠ []) :
    ∃ i j, i < j ∧ j < xs.length ∧ xs[i]! ≤ xs[j]! := sorry
theorem conditional (n : Nat) : let m := n + 1; if m < 3 then True else ∀ k, k < m ∨ m < k := sorry

def doubleFast (n : Nat) : Nat := 2 * n + 1
@[implemented_by doubleFast] def double (n : Nat) : Nat := n + n
theorem implemented_by (n : Nat) : 0 < double n := sorry

def Clamps (x y : Nat) : Prop := x = 7 * y + 300 → min x 300 = x
theorem condition_in_spec (x y : Nat) : Clamps x y := sorry

mutual
inductive Term where
  | atom
  | call (arguments : Terms)
inductive Terms where
  | done
  | more (first : Term) (rest : Terms)
end

theorem mutual_types (t : Term) : t = .atom ∨ t = .call .done := sorry

def Onto {α β : Type} (f : α → β) : Prop := ∀ b, ∃ a, f a = b
theorem generic_definition (f : Bool → Bool) : Onto f := sorry
theorem decidable (p : Nat → Prop) [DecidablePred p] (xs : List Nat) : xs.filter (p ·) = xs := sorry
