import Bridge.Refute.Eval.Run
/-! A goal made ready for testing: variables to draw, hypotheses to meet, and a conclusion. -/
open Lean Meta

namespace Bridge.Refute

structure Variable where
  fvar : Expr
  name : String
  shape : Shape
  /-- The function that makes the binder's value of the drawn one, if they differ. -/
  builder : Option Name := none
  deriving Inhabited

def Variable.display (var : Variable) (value : Value) (argument := false) : String :=
  match var.builder with
  | none => var.shape.display value argument
  | some builder => s!"({builder} {var.shape.display value true})"

/-- What stands for one of the statement's binders. -/
inductive Argument where
  /-- A type that was chosen for it, as source text. -/
  | type (name text : String)
  /-- An instance, or a value that is never looked at. -/
  | supplied (text : String)
  | drawn (index : Nat)
  | proof

structure Statement where
  variables : Array Variable := #[]
  hypotheses : Array Expr := #[]
  conclusion : Expr := mkConst ``True
  arguments : Array Argument := #[]
  mentions : Mentions := {}
  /-- Carries a term over from the goal's own context. -/
  adapt : Expr → Expr := id

/-- The values of a statement's variables, in their order. -/
abbrev Input := List Value

def Statement.scope (statement : Statement) : Scope :=
  .new statement.mentions.numbers (statement.variables.toList.map (·.fvar))

def Statement.translate (statement : Statement) (e : Expr) : MetaM Code :=
  (translateOrStuck e).run statement.scope

/-- A type to stand for a variable of the sort or the family `kind`, and its source text. -/
private def chooseType (carrier : Name) (kind : Expr) : MetaM (Expr × String) :=
  forallTelescopeReducing kind fun parameters sort => do
    let level := sort.sortLevel!.normalize
    if let #[parameter] := parameters then
      if let (true, some level) := ((← inferType parameter) == sort, level.dec) then
        return (.const ``Id [level], "Id")
    let (type, text) := match level.dec with
      | some .zero => (mkConst carrier, s!"{carrier}")
      | some level =>
        (mkApp (.const ``ULift [level, .zero]) (mkConst carrier), s!"(ULift {carrier})")
      | none => (.const ``PUnit [level], "PUnit")
    let text := parameters.foldl (fun text _ => s!"(fun _ => {text})") text
    return (← mkLambdaFVars parameters type, text)

structure Opening where
  /-- Whether the target's own `∀` and `→` count as variables and hypotheses. -/
  target : Bool := true
  /-- Whether universe levels stay as they are, as a disproof needs. -/
  polymorphic : Bool := false
  /-- Further terms whose constants are worth drawing. -/
  extra : Array Expr := #[]

/-- Sets each universe parameter of `terms` so that their type variables are in `Type`. -/
private def lowerLevels (terms : Array Expr) : Expr → Expr :=
  let names := (terms.foldl collectLevelParams {}).params.toList
  let levels := names.map fun name =>
    if terms.any (·.find? (· == .sort (.param name)) |>.isSome) then Level.one else .zero
  (·.instantiateLevelParams names levels)

private def uniqueName (statement : Statement) (name : Name) : String := Id.run do
  let mut text := name.eraseMacroScopes.toString
  while statement.variables.any (·.name == text) do text := text.push '\''
  return text

/-- For `DecidablePred p` and the like: an instance that evaluates the proposition itself. -/
private def decidable? (type : Expr) : MetaM (Option Expr) :=
  forallTelescopeReducing type fun xs result => do
    let_expr Decidable claim := result | return none
    mkLambdaFVars xs (mkApp (mkConst ``Classical.propDecidable) claim)

/-- For the library's maps and sets, whose insides cannot be drawn: `ofList`, as a function. -/
private def fromList? (type : Expr) : MetaM (Option (Name × Expr)) := do
  let .const name@(.str `Std _) _ := (← whnfR type).getAppFn | return none
  unless (← getEnv).contains (name ++ `ofList) do return none
  let builder ← mkConstWithFreshMVarLevels (name ++ `ofList)
  let (arguments, _, result) ← forallMetaTelescope (← inferType builder)
  unless ← isDefEq result type do return none
  let #[items] ← arguments.filterM (notM ·.mvarId!.isAssigned) | return none
  return (name ++ `ofList, ← instantiateMVars (← mkLambdaFVars #[items] (mkAppN builder arguments)))

/-- Gives `k` what stands for one binder. With `strict`, gives up on an instance that is missing. -/
private def bind (carrier : Name) (strict : Bool) (statement : Statement) (name : Name)
    (type : Expr) (k : Statement → Expr → MetaM (Option α)) : MetaM (Option α) := do
  let add (argument : Argument) := { statement with arguments := statement.arguments.push argument }
  if (← isClass? type).isSome then
    if let some inst ← synthInstance? type then return ← k (add (.supplied "inferInstance")) inst
    if let some inst ← decidable? type then return ← k (add (.supplied "inferInstance")) inst
    if strict then return none
  if ← isProp type then
    return ←
      withLocalDeclD name type (k { add .proof with hypotheses := statement.hypotheses.push type })
  if (← Kind.ofType type) == .irrelevant then
    let (chosen, text) ← chooseType carrier type
    return ← k (add (.type name.eraseMacroScopes.toString text)) chosen
  let builder ← fromList? type
  let drawn := (builder.map (·.2.bindingDomain!)).getD type
  withLocalDeclD name drawn fun fvar => do
    let value := (builder.map (·.2.beta #[fvar])).getD fvar
    let shape ← Shape.ofType drawn
    unless shape.isSupported do
      -- Whatever looks at it is unknown. So is everything, if there may be no such value.
      let inhabited ← mkAppM ``Nonempty #[type]
      let doubts := if (← synthInstance? inhabited).isSome then #[] else #[inhabited]
      let hypotheses := statement.hypotheses ++ doubts
      return ← k { add (.supplied "Classical.ofNonempty") with hypotheses } value
    let var := { fvar, shape, name := uniqueName statement name, builder := builder.map (·.1) }
    let extended := { add (.drawn statement.variables.size) with
      variables := statement.variables.push var
      hypotheses := statement.hypotheses ++ (← invariants fvar) }
    k extended value

private def isImplication (e : Expr) : MetaM Bool := pure e.isForall <&&> isProp e.bindingDomain!

/-- Runs `k` on the goal as a statement. Type variables become `Nat`, or else `Int`. -/
partial def withStatement (goal : MVarId) (opening : Opening) (k : Statement → MetaM α) : MetaM α :=
  goal.withContext <| withDefault do
    let context ← instantiateLCtxMVars (← getLCtx)
    let declarations := (context.decls.toList.filterMap id).filter (!·.isImplementationDetail)
    let target ← if opening.target then instantiateMVars (← goal.getType) else pure (mkConst ``True)
    let lower := if opening.polymorphic then id
      else lowerLevels (declarations.toArray.map (·.type) |>.push target)
    let attempt (carrier : Name) (strict : Bool) : MetaM (Option α) :=
      let rec binders (statement : Statement) (claim : Expr) : MetaM (Option α) :=
        match claim.cleanupAnnotations with
        | .forallE name type body _ =>
          bind carrier strict statement name type fun next x => binders next (body.instantiate1 x)
        | .letE name type value body _ =>
          withLetDecl name type value fun x => binders statement (body.instantiate1 x)
        | conclusion => do
          -- A specification that starts with a condition has one more hypothesis to meet.
          if let some implication ← (← unfoldOwn? conclusion).filterM isImplication then
            return ← binders statement implication
          let values := (← getLCtx).decls.toArray.filterMap (·.bind (·.value?))
          let terms := #[conclusion] ++ statement.hypotheses ++ values ++ opening.extra
          let mentions := Mentions.of (← getEnv) terms
          some <$> k { statement with conclusion, mentions }
      let rec locals (statement : Statement) (old new : Array Expr) :
          List LocalDecl → MetaM (Option α)
        | [] =>
          let adapt (e : Expr) := (lower e).replaceFVars old new
          binders { statement with adapt } (adapt target)
        | declaration :: rest =>
          let adapt (e : Expr) := (lower e).replaceFVars old new
          let next (statement : Statement) (x : Expr) :=
            locals statement (old.push declaration.toExpr) (new.push x) rest
          match declaration.value? with
          | some value =>
            withLetDecl declaration.userName (adapt declaration.type) (adapt value) (next statement)
          | none => bind carrier strict statement declaration.userName (adapt declaration.type) next
      withLCtx {} {} (locals {} #[] #[] declarations)
    for (carrier, strict) in [(``Nat, true), (``Int, true), (``Nat, false)] do
      if let some result ← attempt carrier strict then return result
    throwError "the goal cannot be opened"

/-- The values of `input` as source text, by name. -/
def Statement.display (statement : Statement) (input : Input) : Array (String × String) :=
  statement.arguments.filterMap fun
    | .type name text => some (name, text)
    | .drawn index =>
      let var := statement.variables[index]!
      some (var.name, var.display input[index]!)
    | _ => none

end Bridge.Refute
