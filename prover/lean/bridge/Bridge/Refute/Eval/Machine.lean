import Bridge.Refute.Eval.Primitives
/-! Runs code. Every call costs fuel, so a function that loops costs one trial and no more. -/
namespace Bridge.Refute

inductive Stop where
  /-- The value is opaque, too large, or too costly. -/
  | stuck
  | untranslated (slot : Nat)
  deriving Inhabited

/-- The state is the fuel left. -/
abbrev EvalM := EStateM Stop Nat

/-- How deep evaluation may nest. It fits a stack of 8 MB with room to spare. -/
private def maxDepth := 6000

@[inline] private def burn (amount : Nat := 1) : EvalM Unit := do
  let fuel ← get
  set (fuel - amount)
  if fuel < amount then throw .stuck

@[inline] private def attempt (action : EvalM α) (fallback : α) : EvalM α :=
  tryCatch action fun | .stuck => pure fallback | stop => throw stop

@[inline] private def length : Value → Nat
  | .list items => items.length
  | _ => 0

private def nearby (signed : Bool) (scope : List Value) : List Value :=
  let rec numbers : Nat → Value → List Int
    | _, .num n => [n, n + 1, n - 1]
    | depth + 1, .list items =>
      items.length :: (items.take 8).flatMap fun item => (numbers depth item).take 1
    | depth + 1, .ctor _ fields => fields.toList.flatMap (numbers depth)
    | _, _ => []
  (((scope.flatMap (numbers 2)).filter (signed || · ≥ 0)).eraseDups.take 12).map .num

mutual
partial def eval (program : @& Array Code) (depth : Nat) (scope : List Value) (code : @& Code) :
    EvalM Value := do
  let operand (code : Code) : EvalM Value :=
    match code with
    | .var index => pure (scope.getD index .erased)
    | .const value => pure value
    | _ => if depth > maxDepth then throw .stuck else eval program (depth + 1) scope code
  match code with
  | .stuck => throw .stuck
  | .missing slot => throw (.untranslated slot)
  | .const value => return value
  | .var index => return scope.getD index .erased
  | .lam body => return .closure body scope
  | .otherwise body => eval program depth scope body
  | .bind value body => eval program depth ((← operand value) :: scope) body
  | .app function argument =>
    burn
    let function ← operand function
    let argument ← operand argument
    match function with
    | .closure body captured => eval program depth (argument :: captured) body
    | .table keys results default => return (keys.idxOf? argument).bind (results[·]?) |>.getD default
    | _ => throw .stuck
  | .call slot arguments =>
    burn
    eval program depth (← push program depth scope arguments []) program[slot]!
  | .primitive index a b c =>
    let a ← operand a
    let b ← operand b
    let c ← operand c
    let cost := length a + length b
    match primitives[index]! a b c with
    | .erased => throw .stuck
    | result => burn ((cost + length result) / 16); return result
  | .ctor .list _ [head, tail] => return .list ((← operand head) :: (← operand tail).items)
  | .ctor layout tag fields =>
    return .construct layout tag (← push program depth scope fields []).toArray.reverse
  | .field index subject =>
    let .ctor _ fields ← operand subject | throw .stuck
    return fields.getD index .erased
  | .cases layout subject branches =>
    let subject ← operand subject
    let enter (tag : Nat) (inner : List Value) : EvalM Value :=
      match branches.getD tag .stuck with
      | .otherwise body => eval program depth scope body
      | body => eval program depth inner body
    match layout, subject with
    | .transparent, _ => enter 0 (subject :: scope)
    | .tagged, .num tag => enter tag.toNat scope
    | .tagged, .ctor tag fields => enter tag (fields.foldl (flip .cons) scope)
    | .list, .list [] => enter 0 scope
    | .list, .list (head :: tail) => enter 1 (.list tail :: head :: scope)
    | .nat, .num n => if n == 0 then enter 0 scope else enter 1 (.num (n - 1) :: scope)
    | .int, .num n => if n ≥ 0 then enter 0 (subject :: scope) else enter 1 (.num (-1 - n) :: scope)
    | _, _ => throw .stuck
  | .nearby signed => return .list (nearby signed scope)
  | .not .. | .and .. | .iff .. | .every .. => return .ofTruth (← judge program depth scope code)

/-- Evaluates `arguments` onto `stack`, the last on top. -/
partial def push (program : @& Array Code) (depth : Nat) (scope : @& List Value)
    (arguments : @& List Code) (stack : List Value) : EvalM (List Value) :=
  match arguments with
  | [] => pure stack
  | .var index :: rest => push program depth scope rest (scope.getD index .erased :: stack)
  | argument :: rest => do
    if depth > maxDepth then throw .stuck
    push program depth scope rest ((← eval program (depth + 1) scope argument) :: stack)

/-- The truth of a proposition. A part that gets stuck is unknown, and the rest may still decide. -/
partial def judge (program : @& Array Code) (depth : Nat) (scope : List Value) (claim : @& Code) :
    EvalM Truth := do
  if depth > maxDepth then return .unknown
  let part := judge program (depth + 1) scope
  match claim with
  | .not claim => return (← part claim).not
  | .and left right =>
    let left ← part left
    if left == .no then return .no else return left.and (← part right)
  | .iff left right => return (← part left).iff (← part right)
  | .every exact samples body =>
    let (values, complete) ← domain program depth scope exact samples
    let mut truth := if complete then Truth.yes else .likelyYes
    -- A sample leaves fuel for what follows it.
    let reserve ← if complete then pure 0 else (· / 2) <$> get
    for value in values do
      let fuel ← get
      if fuel == 0 then return truth.and .unknown
      set (fuel - 1)
      let here ← judge program (depth + 1) (value :: scope) body
      truth := truth.and here
      if truth == .no || (← get) < reserve then break
    return truth
  | _ => attempt (Value.truth <$> eval program (depth + 1) scope claim) .unknown

/-- The values that a quantifier ranges over, and whether no others can matter. -/
partial def domain (program : @& Array Code) (depth : Nat) (scope : List Value)
    (exact samples : @& List Code) : EvalM (List Value × Bool) := do
  let list (code : Code) := attempt (eval program (depth + 1) scope code) .erased
  for code in exact do
    if let .list values ← list code then return (values, true)
  let values ← samples.flatMapM (Value.items <$> list ·)
  return (if (Value.list values).isHuge then values else values.eraseDups, false)
end

end Bridge.Refute
