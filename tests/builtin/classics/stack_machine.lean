inductive Term where
  | const (n : Int)
  | plus (a b : Term)
  | times (a b : Term)

inductive Op where
  | push (n : Int)
  | add
  | mul

def Term.value : Term → Int
  | const n => n
  | plus a b => a.value + b.value
  | times a b => a.value * b.value

def Term.compile : Term → List Op
  | const n => [.push n]
  | plus a b => a.compile ++ b.compile ++ [.add]
  | times a b => a.compile ++ b.compile ++ [.mul]

def execute : List Op → List Int → Option (List Int)
  | [], stack => some stack
  | .push n :: ops, stack => execute ops (n :: stack)
  | .add :: ops, y :: x :: stack => execute ops ((x + y) :: stack)
  | .mul :: ops, y :: x :: stack => execute ops ((x * y) :: stack)
  | _, _ => none

theorem compile_correct (t : Term) : execute t.compile [] = some [t.value] := by
  sorry
