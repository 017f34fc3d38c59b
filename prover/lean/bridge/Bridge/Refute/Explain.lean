import Bridge.Refute.Statement
/-! What to tell a person about a counterexample: what the code returned, and which clause fails. -/
open Lean Meta

namespace Bridge.Refute

def oneLine (e : Expr) : MetaM String :=
  return " ".intercalate (((← ppExpr e).pretty 100000).splitOn "\n" |>.map (·.trimAscii.toString))

/-- The values that the quantifier `code` ranges over with its body's truth on each, and whether
they are all that matter. For `∃`, the body is negated. -/
def instancesOf (code : Code) (scope : List Value) : MetaM (List (Value × Truth) × Bool) := do
  let (.every exact samples body) := (if let .not inner := code then inner else code) | return ([], false)
  let some (values, complete) ← run (domain · 0 scope exact samples) | return ([], false)
  return (← values.mapM fun value => return (value, ← body.truth (value :: scope)), complete)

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
  let some value ← code.value scope | return none
  unless shape.isSupported && !value.isHuge && value.isPlain do return none
  return shape.display value argument

private def failingClause (statement : Statement) (input : Input) : MetaM Expr := do
  let clauses ← conjuncts statement.conclusion
  let truths ← clauses.mapM fun clause => do (← statement.translate clause).truth input
  let index := truths.idxOf? .no <|> truths.idxOf? .likelyNo
  return (index.map (clauses[·]!)).getD statement.conclusion

/-- Values for the leading quantifiers of `claim` at which it fails. -/
private partial def failingAt (claim : Expr) (scope : Scope) (values : List Value) :
    MetaM (List String) := do
  let .forallE name type body _ := claim.cleanupAnnotations | return []
  withLocalDeclD name type fun x => do
    if ← isProp type then return ← failingAt (body.instantiate1 x) scope values
    let (cases, _) ← instancesOf (← (translateOrStuck claim).run scope) values
    let some (value, _) := cases.find? (·.2 == .no) | return []
    let inner ← failingAt (body.instantiate1 x) { scope with vars := x :: scope.vars } (value :: values)
    return s!"{name.eraseMacroScopes} = {(← Shape.ofType type).display value}" :: inner

structure Explanation where
  observed : Array (String × String) := #[]
  clause : Option String := none
  deriving ToJson

def explain (statement : Statement) (input : Input) : MetaM Explanation := do
  let clause ← failingClause statement input
  let sides := match comparison? clause, clause.eq? with
    | some c, _ => #[c.low, c.high]
    | _, some (type, left, right) => if type.isConstOf ``Bool then #[] else #[left, right]
    | _, _ => #[]
  let computed := sides.filter fun side => side.hasFVar && !side.isFVar
  let observed ← ((← ownCalls statement.conclusion) ++ computed).toList.eraseDups.filterMapM fun term => do
    (← displayValue? term (← statement.translate term) input).mapM fun text => return (← oneLine term, text)
  let place ← failingAt clause statement.scope input
  let suffix := if place.isEmpty then "" else s!"  -- fails at {", ".intercalate place}"
  return { observed := observed.toArray.take 6, clause := (← oneLine clause) ++ suffix }

end Bridge.Refute
