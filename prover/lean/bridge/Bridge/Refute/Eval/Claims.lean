import Bridge.Refute.Eval.Terms
/-! Translates propositions into code that gives their `Truth`, with no need for `Decidable`. -/
open Lean Meta

namespace Bridge.Refute

def listOf (item : Code) : Code := .ctor .list 1 [item, .const (.list [])]

private def shifted : Bound → TranslateM Code
  | (bound, offset) => return .native `Int.add [← translate bound, .const (.num offset)]

/-- The part of a value at the end of `path`, in a list that is empty if it has no such part. -/
private def select (subject : Code) : List Step → MetaM Code
  | [] => pure (listOf subject)
  | step :: path => do
    let count := (← storedFields step.ctor).count true
    let found ← select (.var (count - 1 - step.field)) path
    let ctors := (← getConstInfoInduct step.ctor.induct).ctors.toArray
    return .cases step.layout subject <| ctors.map fun name =>
      if name == step.ctor.name then found else .otherwise (.const (.list []))

/-- The relation that `claim` asserts, as a closed term, and its arguments. Parameters that are
types, instances or relations become part of the term, since the rules depend on them. -/
def splitRelation (info : InductiveVal) (claim : Expr) : MetaM (Expr × Array Expr) := do
  let arguments := claim.getAppArgs
  let mut fixed := 0
  for argument in arguments, index in [0:info.numParams] do
    let type ← inferType argument
    if (← Kind.ofType type) != .data || (← isClass? type).isSome then fixed := index + 1
  let head ← zetaReduce (mkAppN claim.getAppFn (arguments.take fixed))
  let used ← (collectFVars {} head).addDependencies
  let captured := (← sortFVarIds used.fvarIds).map Expr.fvar
  return (← mkLambdaFVars captured head, captured ++ arguments.extract fixed)

/-- The slot and the inputs for a call of a relation, and the arguments that are its outputs. -/
def relationCall (relation : Expr) (arguments : Array Expr) (known : Expr → Bool) :
    TranslateM (Nat × List Code × List Expr) := do
  let given ← arguments.toList.mapM fun argument =>
    pure (known argument) <||> (do return (← Kind.ofType (← inferType argument)) == .irrelevant)
  let (inputs, outputs) := (arguments.toList.zip given).partition (·.2)
  return (← relationSlot relation given, ← inputs.mapM (translateAny ·.1), outputs.map (·.1))

/-- Lists of values for a variable of this shape. The first lists hold all that satisfy the guards;
the second hold some that may. A value may lie outside the shape, where a guard casts it. -/
def Guards.candidates (guards : Guards) (shape : Shape) : TranslateM (List Code × List Code) := do
  let equal ← guards.equal.toList.mapM fun (value, path) => do select (← translate value) path
  let segments ← guards.segment.toList.mapM fun (list, first, last) =>
    return Code.native `segments [← translate list, .const (.ofBool first), .const (.ofBool last)]
  let answers ← guards.related.toList.filterMapM fun (claim, x, unknown) => do
    let some info ← relation? claim | return none
    let (relation, arguments) ← splitRelation info claim
    let (slot, inputs, outputs) ←
      relationCall relation arguments (!·.hasAnyFVar (unknown.contains <| .fvar ·))
    return (outputs.idxOf? x).map (Code.answers slot inputs)
  let listed :=
    equal ++ (← guards.member.toList.mapM translate) ++ segments ++ answers.map (· true)
  let derived := answers.map (· false)
  let form := shape.stored.form
  unless form matches .nat | .int | .below .. do return (listed, derived)
  let tightest (choose : Name) (bounds : List Code) :=
    bounds.head?.map fun first => bounds.tail.foldl (.native choose [·, ·]) first
  let floor := if form matches .int then [] else [.const (.num 0)]
  let ceiling := if let .below bound _ := form then [.const (.num bound)] else []
  let low := tightest `maximum (floor ++ (← guards.lower.toList.mapM shifted))
  let high := tightest `minimum (ceiling ++ (← guards.upper.toList.mapM shifted))
  let within (start stop : Code) := Code.native `interval [
    (low.map (.native `maximum [·, start])).getD start,
    (high.map (.native `minimum [·, stop])).getD stop]
  let plus (code : Code) (n : Int) := Code.native `Int.add [code, .const (.num n)]
  let edges := derived ++ low.toList.map (fun low => within low (plus low 6))
    ++ high.toList.map (fun high => within (plus high (-6)) high)
  return (listed ++ (do return Code.native `interval [← low, ← high] : Option Code).toList, edges)

/-- A fixed sample of a type's values. Nested quantifiers multiply, so inner ones get fewer. -/
private def sample (universal : Bool) (shape : Shape) (scope : Scope) : List Value :=
  let count := if !universal && scope.sampled == 0 then 16 else if scope.sampled < 2 then 6 else 3
  let palette := { (default : Palette) with size := 3, spread := 4, alphabet := smallChars.toArray }
  let extra := if shape.stored.form matches .nat | .int then
      (scope.numbers.filter (· > 3)).toList.take 3 |>.flatMap fun n => [n, n + 1].map Value.ofNat
    else if shape.stored.form matches .char then smallChars.map (.num ·.toNat)
    else (((List.range (count / 2)).mapM fun _ => shape.random).run palette |>.run' 1).run
  shape.smallest count ++ extra

/-- The lists and arrays of which `body` asks whether `x` is a member. -/
private def holdersOf (x body : Expr) : MetaM (List Expr) := do
  let found ← IO.mkRef []
  body.forEach fun part => do
    let_expr Membership.mem _ type _ items item := part | return
    let isKnown := !items.hasLooseBVars && !items.containsFVar x.fvarId!
    if item == x && isKnown && (type.isAppOf ``List || type.isAppOf ``Array) then
      found.modify (items :: ·)
  found.get

/-- The code for `∀ x, body`, or for `∀ x, ¬ body` if not `universal`. -/
private def quantifier (universal : Bool) (x body : Expr) : TranslateM Code := do
  let scope ← read
  let type ← inferType x
  let shape ← Shape.ofType type
  let valid ← if (annotation? `unchecked type).isSome then pure #[] else invariants x
  let (exact, edges) ← withConditions universal body fun later conditions => do
    -- An equation such as `n = 2 ^ x` cannot be solved, but it does bound `x`.
    let weakened ← (conditions.filterMap equation?).flatMapM fun (a, b) => do
      if (← inferType a).isConstOf ``Nat then return #[← mkLE a b, ← mkLE b a] else return #[]
    ((← guardsOn x later (valid ++ conditions ++ weakened)).candidates shape).run scope
  let exact := exact ++ shape.all?.toList.map (.const <| .list ·)
  if exact.isEmpty && !shape.isSupported then return .stuck
  let alike ← scope.vars.filterM fun other => return (← inferType other) == type
  let others ← alike.mapM fun other => listOf <$> translate other
  let members ← (← holdersOf x body).mapM translate
  let nearby := match shape.stored.form with
    | .nat => [Code.nearby false]
    | .int => [.nearby true]
    | _ => []
  let sampled := scope.sampled + exact.isEmpty.toNat
  let inner ← withReader ({ · with sampled }) <|
    withVars [x] do
      let claim ← translate body
      let natural := if shape.stored.form matches .nat | .below .. then
        [Code.native `Int.le [.const (.num 0), .var 0]] else []
      let premises := natural ++ (← valid.toList.mapM translate)
      return premises.foldr .implies (if universal then claim else claim.not)
  let fixed := Code.const (.list (sample universal shape scope))
  return .every exact (edges ++ members ++ fixed :: others ++ nearby) inner

/-- A largest value in `claim` that runs a loop or the user's code, and has no bound variable. -/
private def constantPart? (claim : Expr) : MetaM (Option Expr) := do
  let env ← getEnv
  let computes (part : Expr) := part.isLambda || part.constName?.any fun name =>
    isOwn env name && env.find? name matches some (.defnInfo _) && !env.isProjectionFn name
  let found ← IO.mkRef none
  claim.forEach' fun part => do
    if (← found.get).isSome then return false
    if part.hasLooseBVars || !part.isApp then return true
    if (part.find? computes).isNone then return false
    let type ← whnfR (← inferType part)
    let kind ← Kind.ofType type
    if kind == .irrelevant || (← isClass? type).isSome then return false
    if kind == .claim || type.isForall then return true
    found.set part
    return false
  found.get

/-- Gives `k` the quantified `claim`, with what is the same for every value computed beforehand. -/
private partial def hoist (claim : Expr) (k : Expr → TranslateM Code) : TranslateM Code := do
  let some part ← constantPart? claim | k claim
  share `shared (← inferType part) part fun x =>
    if x == part then k claim else hoist (claim.replace fun e => if e == part then x else none) k

/-- The code of a `Decidable` instance for `claim`, if there is a real one. -/
private def decision? (claim : Expr) : TranslateM (Option Code) := do
  let some inst ← synthInstance? (mkApp (mkConst ``Decidable) claim) | return none
  if (inst.find? (·.isConstOf ``Classical.propDecidable)).isSome then return none
  translate inst

private partial def isNative (e : Expr) : MetaM Bool := do
  if e.getAppFn.constName?.any primitiveIndex.contains then return true
  (← resolveMethod? e.headBeta).mapM (isNative ·.headBeta) <&> (·.getD false)

/-- Whether `a` is a function, or a structure with one among its fields. -/
private partial def hasFunction (a : Expr) : MetaM Bool := do
  let type ← whnfD (← inferType a)
  if ← isProp type then return false
  let some name := type.getAppFn.constName?.filter (isRecord (← getEnv)) | return type.isForall
  (getStructureFields (← getEnv) name).anyM fun field => do hasFunction (← mkProjection a field)

private def equality (type a b : Expr) : TranslateM Code := do
  -- Comparing functions point by point is only a sample, so it comes second.
  let orIdentical (claim : Expr) : TranslateM Code :=
    return .or (.native `identical [← translate a, ← translate b]) (← translate claim)
  match ← whnfD type with
  | .sort .zero => return .iff (← translate a) (← translate b)
  | .sort _ => return .stuck
  | .forallE name domain _ _ =>
    withLocalDeclD name domain fun x => do
      orIdentical (← mkForallFVars #[x] (← mkEq (a.app x) (b.app x)))
  | type =>
    if ← isProp type then return .const (.num 1)
    unless ← hasFunction a do return .native `Eq [← translate a, ← translate b]
    let fields := getStructureFields (← getEnv) type.getAppFn.constName!
    orIdentical <| mkAndN <| ← fields.toList.mapM fun field => do
      mkEqHEq (← mkProjection a field) (← mkProjection b field)

private def translateClaim (e : Expr) : TranslateM (Option Code) := do
  if let .forallE name type body _ := e then
    unless ← isProp e do return none
    return ← withLocalDeclD name type fun x => do
      if ← isProp type then
        return Code.implies (← translate type) (← translate (body.instantiate1 x))
      hoist body fun body => quantifier true x (body.instantiate1 x)
  match_expr e with
  | True => return some (.const (.num 1))
  | False => return some (.const (.num 0))
  | Not a => return Code.not (← translate a)
  | And a b => return Code.and (← translate a) (← translate b)
  | Or a b => return Code.or (← translate a) (← translate b)
  | Iff a b => return Code.iff (← translate a) (← translate b)
  | Eq type a b => equality type a b
  | Ne type a b => return Code.not (← equality type a b)
  | HEq type a other b => if ← isDefEq type other then equality type a b else return some .stuck
  | GE.ge type inst a b => translate (mkApp4 (.const ``LE.le e.getAppFn.constLevels!) type inst b a)
  | GT.gt type inst a b => translate (mkApp4 (.const ``LT.lt e.getAppFn.constLevels!) type inst b a)
  | Exists type predicate =>
    withLocalDeclD `x type fun x => do
      if ← isProp type then return Code.and (← translate type) (← translate (predicate.beta #[x]))
      hoist predicate fun predicate => return Code.not (← quantifier false x (predicate.beta #[x]))
  | _ =>
    let name := e.getAppFn.constName!
    if name == ``List.Pairwise || (← isNative e) then return none
    -- The library's instances know more than its definitions show, as for `∣`.
    unless isOwn (← getEnv) name do
      if let some code ← decision? e then return code
    if let some fields ← propositionFields? e then return ← translate (mkAndN fields.toList)
    let some info ← relation? e | return none
    let (relation, arguments) ← splitRelation info e
    let (slot, inputs, _) ← relationCall relation arguments fun _ => true
    return Code.holds slot inputs

instance : Inhabited Scope := ⟨{ claim := fun _ _ _ => pure none }⟩

partial def Scope.new (numbers : Array Nat) (vars : List Expr := []) (sampled := 0) : Scope where
  vars; numbers; sampled
  claim e vars sampled := (translateClaim e).run (Scope.new numbers vars sampled)

/-- `translate`, with `stuck` for what it cannot handle. -/
def translateOrStuck (e : Expr) : TranslateM Code :=
  try translate e catch _ => pure .stuck

end Bridge.Refute
