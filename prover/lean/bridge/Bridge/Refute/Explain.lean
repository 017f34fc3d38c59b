import Bridge.Refute.Statement
/-! What to tell a person about a counterexample: what the code returned, and which clause fails. -/
open Lean Meta

namespace Bridge.Refute

/-- `e` on one line, whatever printing options the file has set. -/
def oneLine (e : Expr) (options : Options := {}) : MetaM String := do
  let text := (← withOptions (fun _ => options) (ppExpr e)).pretty 100000
  return " ".intercalate (text.splitOn "\n" |>.map (·.trimAscii.toString))

/-- The values that the quantifier `code` ranges over with its body's truth on each, and whether
they are all that matter. For `∃`, the body is negated. -/
partial def instancesOf (code : Code) (scope : List Value) :
    MetaM (List (Value × Truth) × Bool) := do
  match code with
  | .bind value rest => instancesOf rest ((← value.value scope).getD .stuck :: scope)
  | .every exact samples body | .not (.every exact samples body) =>
    let (values, complete) ← run (domain · 0 scope exact samples)
    return (← values.mapM fun value => return (value, ← body.truth (value :: scope)), complete)
  | _ => return ([], false)

/-- The calls of the user's own functions in `e` that give data, the innermost first. -/
partial def ownCalls (e : Expr) : MetaM (Array Expr) := do
  let calls ← IO.mkRef #[]
  discard <| transform e (skipConstInApp := true)
    (pre := fun part => return if ← isProof part then .done part else .continue)
    (post := fun part => do
      let env ← getEnv
      if let .const name _ := part.getAppFn then
        let callee ← signature name
        let closed := !part.hasAnyFVar (!e.containsFVar ·)
        if isOwn env name && closed && callee.kind == .data && !callee.info.isCtor
            && part.getAppNumArgs == callee.passed.size && !isMatcherCore env name
            && !env.isProjectionFn name && (← isClass? (← inferType part)).isNone then
          calls.modify (·.push part)
      return .done part)
  return (← calls.get).toList.eraseDups.toArray

/-- The value of `term` as source text. -/
def displayValue? (term : Expr) (code : Code) (scope : List Value) (argument := false) :
    MetaM (Option String) := do
  let shape ← Shape.ofType (← inferType term)
  let some value ← code.value scope (fuelFor scope) | return none
  unless shape.isSupported && !value.isHuge && value.isPlain do return none
  return (some (shape.display value argument)).filter (·.length < 2000)

/-- A part of a specification that must hold for the whole to hold. -/
private structure Clause where
  text : String
  /-- The part with the conditions and definitions above it, as a proposition. -/
  claim : Expr
  deriving Inhabited

/-- The proposition that a `match` takes the arm `index`, with `xs` for its pattern's variables. -/
private def armTaken (matcher : MatcherApp) (index : Nat) (xs : Array Expr) : MetaM Expr := do
  let motive ← lambdaTelescope matcher.motive fun subjects _ => do
    let equations ← (matcher.discrs.zip subjects).mapM fun (a, b) => mkEqHEq a b
    mkLambdaFVars subjects (mkAndN equations.toList)
  let arms ← inferArgumentTypesN matcher.alts.size
    { matcher with motive, alts := #[], remaining := #[] }.toExpr
  let fits := (← instantiateForall arms[index]! xs).headBeta
  -- An earlier pattern may fit too.
  let alts ← matcher.alts.mapIdxM fun other alt =>
    lambdaBoundedTelescope alt matcher.altNumParams[other]! fun ys _ =>
      mkLambdaFVars ys (mkConst (if other == index then ``True else ``False))
  let motive ← lambdaTelescope matcher.motive fun subjects _ => mkLambdaFVars subjects (.sort .zero)
  return mkAnd fits { matcher with motive, alts }.toExpr

/-- The clauses of a proposition or Boolean, found under `∧`, `∀`, `→`, `let`, `if` and `match`. -/
private partial def clausesOf (e : Expr) : MetaM (Array Clause) := do
  let e := e.cleanupAnnotations.headBeta
  let whole : MetaM (Array Clause) := do
    let claim ← if ← isProp e then pure e else mkEq e (mkConst ``true)
    return #[{ text := ← oneLine e, claim }]
  let under (parts : Array Clause) (wrap : Expr → MetaM Expr) :=
    parts.mapM fun part => return { part with claim := ← wrap part.claim }
  if let .letE name type value body _ := e then
    return ← withLetDecl name type value fun x =>
      do under (← clausesOf (body.instantiate1 x)) (mkLetFVars #[x])
  if e.isForall then
    return ← forallBoundedTelescope e (some 1) fun xs body => do
      let parts ← clausesOf body
      if parts.size > 1 then under parts (mkForallFVars xs) else whole
  if let some matcher ← matchMatcherApp? e then
    return ← (Array.range matcher.alts.size).flatMapM fun index =>
      lambdaBoundedTelescope matcher.alts[index]! matcher.altNumParams[index]! fun xs body => do
        let taken ← armTaken matcher index xs
        under (← clausesOf body) fun claim => do mkForallFVars xs (← mkArrow taken claim)
  match_expr e with
  | And a b => return (← clausesOf a) ++ (← clausesOf b)
  | Bool.and a b => return (← clausesOf a) ++ (← clausesOf b)
  | Decidable.decide claim _ => clausesOf claim
  | Eq _ test expected => if expected.isConstOf ``true then clausesOf test else whole
  | ite _ test _ a b =>
    return (← under (← clausesOf a) (mkArrow test ·))
      ++ (← under (← clausesOf b) (mkArrow (mkNot test) ·))
  | _ =>
    if let some fields ← propositionFields? e then return ← fields.flatMapM clausesOf
    if let some body ← unfoldOwn? e then clausesOf body else whole

private def failingClause (statement : Statement) (input : Input) : MetaM Clause := do
  let clauses ← clausesOf statement.conclusion
  let truths ← clauses.mapM fun clause => do
    (← statement.translate clause.claim).truth input (fuelFor input)
  let some index := truths.idxOf? .no <|> truths.idxOf? .likelyNo
    | return { text := ← oneLine statement.conclusion, claim := statement.conclusion }
  return clauses[index]!

/-- Values for the leading quantifiers of `claim` at which it fails. -/
private partial def failingAt (claim : Expr) (scope : Scope) (values : List Value) :
    MetaM (List String) := do
  if let .letE _ _ value body _ := claim then
    return ← failingAt (body.instantiate1 value) scope values
  let .forallE name type body _ := claim.cleanupAnnotations | return []
  withLocalDeclD name type fun x => do
    if ← isProp type then return ← failingAt (body.instantiate1 x) scope values
    let (cases, _) ← instancesOf (← (translateOrStuck claim).run scope) values
    let some (value, _) := cases.find? (·.2 == .no) | return []
    let inner ←
      failingAt (body.instantiate1 x) { scope with vars := x :: scope.vars } (value :: values)
    if name.hasMacroScopes then return inner
    return s!"{name} = {(← Shape.ofType type).display value}" :: inner

/-- The rules of a derivation with their premises in brackets, as in `step (start, lend)`. -/
private partial def Derivation.outline (derivation : Derivation) : String :=
  let name := toString (privateToUserName derivation.rule.ctor).componentsRev.head!
  let premises := (derivation.premises.mergeSort (·.1 ≤ ·.1)).map (·.2.outline)
  if premises.isEmpty then name else s!"{name} ({", ".intercalate premises})"

structure Explanation where
  observed : Array (String × String) := #[]
  clause : Option String := none
  deriving ToJson

/-- Runs `k` in the namespace of the user's definitions, so that their names print as written. -/
private def asWritten (statement : Statement) (k : MetaM α) : MetaM α := do
  let env ← getEnv
  let home :=
    (statement.mentions.definitions.map (privateToUserName · |>.getPrefix)).find? (!env.contains ·)
  let currNamespace := home.getD (← getCurrNamespace)
  withTheReader Core.Context ({ · with currNamespace }) k

def explain (statement : Statement) (input : Input) : MetaM Explanation := asWritten statement do
  let { text, claim } ← failingClause statement input
  let relation := [``Eq, ``Ne, ``LT.lt, ``LE.le, ``GT.gt, ``GE.ge].any claim.isAppOf
  let sides := if relation && !claim.appArg!.isConstOf ``true
    then #[claim.appFn!.appArg!, claim.appArg!] else #[]
  let computed := sides.filter fun side => side.hasFVar && !side.isFVar && side.int?.isNone
  let terms := ((← ownCalls statement.conclusion) ++ computed).toList.eraseDups
  let observed ← terms.filterMapM fun term => do
    (← displayValue? term (← statement.translate term) input).mapM fun value =>
      return (← oneLine term, value)
  let derived ← statement.hypotheses.filterMapM fun hypothesis => do
    let #[relation] ← conjuncts hypothesis | return none
    (← (← statement.translate relation).derivation? input).mapM fun derivation =>
      return (← oneLine hypothesis, s!"by the rules {derivation.outline}")
  let place ← failingAt claim statement.scope input
  let suffix := if place.isEmpty then "" else s!"  -- fails at {", ".intercalate place}"
  return { observed := observed.toArray.take 6 ++ derived, clause := text ++ suffix }

end Bridge.Refute
