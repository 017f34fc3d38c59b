inductive Formula where
  | lit (n : Nat)
  | var (name : String)
  | sum (a b : Formula)

def Formula.eval (env : String → Nat) : Formula → Nat
  | lit n => n
  | var name => env name
  | sum a b => a.eval env + b.eval env

def Formula.join : Formula → Formula → Formula
  | lit m, lit n => lit (m + n)
  | lit 0, b => b
  | a, lit 0 => a
  | a, b => sum a b

def Formula.simplify : Formula → Formula
  | sum a b => join a.simplify b.simplify
  | other => other

theorem eval_simplify (env : String → Nat) (f : Formula) : f.simplify.eval env = f.eval env := by
  sorry
