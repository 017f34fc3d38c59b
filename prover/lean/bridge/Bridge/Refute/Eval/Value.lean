/-!
The values and the code of the refuter's interpreter.

Lean's compiler takes tens of milliseconds a statement, follows `implemented_by`, and makes code
that cannot be stopped. The interpreter runs definitions as the logic has them, on a ration of fuel.

Types and proofs are dropped, and a structure with one field left is that field. So characters,
`Fin` and fixed-width integers are numbers, an array is a list, and a string is its UTF-8 bytes.
-/
namespace Bridge.Refute

/-- Ordered so that conjunction is the minimum. `likely` answers rest on a sampled quantifier. -/
inductive Truth where
  | no | likelyNo | unknown | likelyYes | yes
  deriving DecidableEq, Inhabited

def Truth.and (a b : Truth) : Truth := if a.ctorIdx ≤ b.ctorIdx then a else b

def Truth.not : Truth → Truth
  | no => yes | likelyNo => likelyYes | unknown => unknown | likelyYes => likelyNo | yes => no

def Truth.or (a b : Truth) : Truth := (a.not.and b.not).not

def Truth.iff (a b : Truth) : Truth := (a.and b).or (a.not.and b.not)

def Truth.leansYes (t : Truth) : Bool := t matches yes | likelyYes

def Truth.leansNo (t : Truth) : Bool := t matches no | likelyNo

/-- How the constructors of an inductive type are stored. -/
inductive Layout where
  | nat | int | list | transparent | tagged
  deriving DecidableEq, Inhabited

mutual
inductive Value where
  /-- Not known: opaque, too large, or too costly. Only what looks at it becomes unknown too. -/
  | stuck
  | erased
  /-- Also a constructor without fields, so Booleans and settled propositions are 0 and 1. -/
  | num (n : Int)
  | list (items : List Value)
  | ctor (tag : Nat) (fields : Array Value)
  | closure (body : Code) (scope : List Value)
  /-- A generated function. -/
  | table (keys results : List Value) (default : Value)
  | doubt (truth : Truth)

inductive Code where
  | stuck
  /-- The body of a function that is not translated yet. -/
  | missing (slot : Nat)
  | const (value : Value)
  | var (index : Nat)
  | lam (body : Code)
  | app (function argument : Code)
  | bind (value body : Code)
  | call (slot : Nat) (arguments : List Code)
  | primitive (index : Nat) (a b c : Code)
  | ctor (layout : Layout) (tag : Nat) (fields : List Code)
  | field (index : Nat) (subject : Code)
  /-- A branch for each constructor. It binds the fields, unless it is `otherwise`. -/
  | cases (layout : Layout) (subject : Code) (branches : Array Code)
  | otherwise (body : Code)
  | not (claim : Code)
  | and (left right : Code)
  | iff (left right : Code)
  /-- Ranges over the first of the lists `exact` that evaluates, or else over all of `samples`. -/
  | every (exact samples : List Code) (body : Code)
  /-- The numbers in scope, and their neighbours. -/
  | nearby (signed : Bool)
end

instance : Inhabited Value := ⟨.erased⟩
instance : Inhabited Code := ⟨.stuck⟩

def Code.or (a b : Code) : Code := .not (.and a.not b.not)

def Code.implies (a b : Code) : Code := .not (.and a b.not)

namespace Value

@[inline] def isStuck (value : Value) : Bool := value matches .stuck

def ofBool (b : Bool) : Value := if b then .num 1 else .num 0

def ofNat (n : Nat) : Value := .num n

def ofTruth : Truth → Value
  | .yes => .num 1
  | .no => .num 0
  | truth => .doubt truth

def truth : Value → Truth
  | .num n => if n == 0 then .no else .yes
  | .doubt truth => truth
  | _ => .unknown

def int : Value → Int
  | .num n => n
  | _ => 0

def items : Value → List Value
  | .list items => items
  | _ => []

def ofString (text : String) : Value := .list (text.toUTF8.toList.map (.num ·.toNat))

def ofChars (chars : List Value) : Value :=
  if chars.all (·.int < 128) then .list chars
  else ofString (.ofList (chars.map (Char.ofNat ·.int.toNat)))

def text (string : Value) : String :=
  (String.fromUTF8? ⟨(string.items.map (·.int.toNat.toUInt8)).toArray⟩).getD ""

def chars (string : Value) : List Value :=
  if string.items.all (·.int < 128) then string.items else string.text.toList.map (.num ·.toNat)

def construct (layout : Layout) (tag : Nat) (fields : Array Value) : Value :=
  match layout, tag with
  | .tagged, _ => if fields.isEmpty then .num tag else .ctor tag fields
  | .transparent, _ | .int, 0 => fields[0]!
  | .list, 0 => .list []
  | .list, _ => .list (fields[0]! :: fields[1]!.items)
  | .nat, 0 => .num 0
  | .nat, _ => .num (fields[0]!.int + 1)
  | .int, _ => .num (-1 - fields[0]!.int)

/-- The constructor and the fields of a value whose layout is `tagged` or `transparent`. -/
def destruct (layout : Layout) (value : Value) : Nat × Array Value :=
  match layout, value with
  | .transparent, _ => (0, #[value])
  | _, .ctor tag fields => (tag, fields)
  | _, _ => (value.int.toNat, #[])

/-- Sharing lets a cheap computation build a huge tree, so walks over a value stop at this size. -/
def maxNodes := 20000

/-- What is left of `budget` after visiting every node. -/
partial def spend (budget : Nat) : Value → Nat
  | .list items => if budget == 0 then 0 else items.foldl spend (budget - 1)
  | .ctor _ fields => if budget == 0 then 0 else fields.foldl spend (budget - 1)
  | _ => budget - 1

def isHuge (value : Value) : Bool := value.spend maxNodes == 0

/-- Equality. It is unknown for functions. -/
partial def same : Value → Value → Truth
  | .num a, .num b => if a == b then .yes else .no
  | .list a, .list b => all a b
  | .ctor s a, .ctor t b => if s == t then all a.toList b.toList else .no
  | .num _, .ctor .. | .ctor .., .num _ => .no
  | _, _ => .unknown
where
  all : List Value → List Value → Truth
    | [], [] => .yes
    | a :: as, b :: bs => match same a b with
      | .yes => all as bs
      | .no => .no
      | other => other.and (all as bs)
    | _, _ => .no

instance : BEq Value := ⟨(same · · == .yes)⟩

/-- Holds no function and no doubt, so that equality with it is settled. -/
partial def isPlain : Value → Bool
  | .num _ => true
  | .list items => items.all isPlain
  | .ctor _ fields => fields.all isPlain
  | _ => false

partial def digest : Value → UInt64
  | .num n => mixHash (hash (n % 2305843009213693951)) 3
  | .list items => items.foldl (mixHash · ·.digest) 5
  | .ctor tag fields => fields.foldl (mixHash · ·.digest) (mixHash (hash tag) 7)
  | .table keys results default => (keys ++ results).foldl (mixHash · ·.digest) default.digest
  | _ => 11

/-- Some order, which on numbers is the usual one. -/
partial def le : Value → Value → Bool
  | .num a, .num b => a ≤ b
  | .list (a :: as), .list (b :: bs) => if a == b then le (.list as) (.list bs) else le a b
  | .ctor s a, .ctor t b => s < t || s == t && le (.list a.toList) (.list b.toList)
  | .num _, _ | .list [], _ => true
  | _, _ => false

end Value
end Bridge.Refute
