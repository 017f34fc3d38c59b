import Std

def rotate (xs : List Int) (k : Nat) : List Int :=
  (List.range xs.length).map fun i => xs[(i + k) % xs.length]!

theorem rotate_spec (xs : List Int) (k : Nat) : (rotate xs k).length = xs.length ∧
    ∀ x ∈ rotate xs k, x ∈ xs := by sorry

def dropSmall (xs : List Nat) (low : Nat) : List Nat := xs.filter (low ≤ ·)

theorem dropSmall_spec (xs : List Nat) (low : Nat) : (dropSmall xs low).all (low ≤ ·) ∧
    ∀ x, low ≤ x → (dropSmall xs low).count x = xs.count x := by sorry

def ascending (xs : List Int) : List Int := xs.eraseDups.mergeSort

theorem ascending_spec (xs : List Int) : (ascending xs).Pairwise (· ≤ ·) ∧ (ascending xs).Nodup ∧
    ∀ x, x ∈ ascending xs ↔ x ∈ xs := by sorry

def median (xs : List Nat) : Nat := xs.mergeSort[xs.length / 2]!

theorem median_mem (xs : List Nat) (h : xs ≠ []) : median xs ∈ xs := by sorry

def least (xs : List Int) : Int := xs.mergeSort.head!

theorem least_le (xs : List Int) : ∀ x ∈ xs, least xs ≤ x := by sorry

def position (xs : List Int) (key : Int) : Option Nat := xs.findIdx? (· == key)

theorem position_spec (xs : List Int) (key : Int) : match position xs key with
    | some i => xs[i]! = key ∧ ∀ j < i, xs[j]! ≠ key
    | none => key ∉ xs := by sorry

def differences (xs : List Int) : List Int := List.zipWith (· - ·) xs.tail xs

theorem differences_spec (xs : List Int) :
    (differences xs).zipIdx.all fun (d, i) => xs[i]! + d = xs[i + 1]! := by sorry

def zerosLast (xs : List Int) : List Int := xs.filter (· ≠ 0) ++ xs.filter (· = 0)

theorem zerosLast_perm (xs : List Int) : (zerosLast xs).isPerm xs := by sorry

def padded (xs : List Int) : List Int :=
  let kept := xs.filter (· ≠ 0)
  kept ++ List.replicate (xs.length - kept.length) 0

theorem padded_spec (xs : List Int) : (padded xs).length = xs.length ∧
    (padded xs).filter (· ≠ 0) = xs.filter (· ≠ 0) := by sorry

def largest (xs : List Nat) : Nat := xs.max?.getD 0

theorem largest_spec (xs : List Nat) (h : xs.length > 0) :
    (∃ i < xs.length, xs[i]! = largest xs) ∧ ∀ i < xs.length, xs[i]! ≤ largest xs := by sorry

def overlap (xs ys : List Int) : Bool := xs.any ys.contains

theorem overlap_spec (xs ys : List Int) :
    overlap xs ys ↔ ∃ i j, i < xs.length ∧ j < ys.length ∧ xs[i]! = ys[j]! := by sorry

theorem total_eq (xs : List Nat) : xs.reverse.foldl (· + ·) 0 = xs.sum := by sorry

theorem leading_spec (xs : List Nat) : ∀ x ∈ xs.takeWhile (· < 5), x < 5 ∧ x ∈ xs := by sorry
