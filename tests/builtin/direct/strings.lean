def shout (s : String) : String := s.map Char.toUpper

theorem shout_spec (s : String) : (shout s).length = s.length ∧ (shout s).all (!·.isLower) := by sorry

def lower (c : Char) : Char := if 'A' ≤ c ∧ c ≤ 'Z' then Char.ofNat (c.toNat + 32) else c

theorem lower_twice (c : Char) : lower (lower c) = lower c := by sorry

def mirror (s : String) : String := String.ofList s.toList.reverse

theorem mirror_twice (s : String) : mirror (mirror s) = s := by sorry

theorem mirror_append (s t : String) : mirror (s ++ t) = mirror t ++ mirror s := by sorry

def hasDigit (s : String) : Bool := s.any Char.isDigit

theorem hasDigit_spec (s : String) :
    hasDigit s ↔ ∃ i < s.length, '0' ≤ s.toList[i]! ∧ s.toList[i]! ≤ '9' := by sorry

def strip (s : String) : String := String.ofList (s.toList.filter fun c => !" \t".contains c)

theorem strip_spec (s : String) : ¬ (strip s).contains ' ' ∧ (strip s).length ≤ s.length := by sorry

theorem greeting_starts (name : String) : ("Hello, " ++ name).startsWith "Hello, " := by sorry

theorem digit_value (c : Char) (h : c.isDigit) : c.toNat - '0'.toNat < 10 := by sorry
