import Warehouse.Stock

def reserveAll (s : Stock) : List Nat → Stock
  | [] => s
  | n :: orders => reserveAll (s.reserve n) orders

theorem reserveAll_valid (s : Stock) (orders : List Nat) (h : s.Valid) :
    (reserveAll s orders).Valid := by
  sorry

def total (orders : List Nat) : Nat := go orders 0
where
  go : List Nat → Nat → Nat
    | [], sum => sum
    | n :: orders, sum => go orders (sum + n)

theorem total_append (xs ys : List Nat) : total (xs ++ ys) = total xs + total ys := by
  sorry

def IsPrime (n : Nat) : Prop := 2 ≤ n ∧ ∀ d < n, n % d = 0 → d = 1

/-- The check digit of an order number. -/
def checkDigit (base order : Nat) : Nat := order ^ base % base

/-- This one is true, but it is Fermat's little theorem, and out of lemmabot's reach. -/
theorem checkDigit_eq (base order : Nat) (h : IsPrime base) :
    checkDigit base order = order % base := by
  sorry
