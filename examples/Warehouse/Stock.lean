/-- The units of one product: all that are on the shelf, and how many of those are promised. -/
structure Stock where
  onHand : Nat
  reserved : Nat

namespace Stock

def Valid (s : Stock) : Prop := s.reserved ≤ s.onHand

def available (s : Stock) : Nat := s.onHand - s.reserved

/-- Promises `n` units, if there are that many. -/
def reserve (s : Stock) (n : Nat) : Stock :=
  if n ≤ s.available then { s with reserved := s.reserved + n } else s

def release (s : Stock) (n : Nat) : Stock := { s with reserved := s.reserved - n }

theorem reserve_valid (s : Stock) (n : Nat) (h : s.Valid) : (s.reserve n).Valid := by
  sorry

/-- This one is false: a reservation that was refused is released all the same. -/
theorem release_reserve (s : Stock) (n : Nat) (h : s.Valid) :
    ((s.reserve n).release n).reserved = s.reserved := by
  sorry

end Stock
