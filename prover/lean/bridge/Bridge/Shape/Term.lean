import Bridge.Shape.Definitions
/-!
Terms as JSON trees, for the policies to take apart.

Only explicit arguments are given, `let` is inlined, and no bound variable shadows another. Each
node is `[kind, type, ...]`; prover/builtin/terms.py reads them and writes them back as Lean text.
-/
open Lean Meta

namespace Bridge

abbrev ShapeM := StateRefT (Std.HashMap Expr String) MetaM

private def plainText (e : Expr) : ShapeM String := do
  if let some text := (← get)[e]? then return text
  let text := (← withOptions (·.setBool `pp.mvars false |>.setBool `pp.proofs true) (ppExpr e)).pretty 100000
  modify (·.insert e text)
  return text

def typeText (e : Expr) : ShapeM String := do
  let type ← instantiateMVars (← inferType e)
  if ← isProp type then return "proof"
  plainText (← Core.betaReduce type).cleanupAnnotations

def freshName (name : Name) : MetaM Name := do
  let stem := name.eraseMacroScopes
  return (← getLCtx).getUnusedName (if stem.isStr && !stem.isInternal then stem else `x)

/-- `let` inlined, and projections written as their functions. -/
private def flatten (e : Expr) : MetaM Expr := do
  let inline : Expr → MetaM TransformStep
    | .letE _ _ value body _ => return .visit (body.instantiate1 value)
    | .mdata _ inner => return .visit inner
    | e => return if e.isHeadBetaTarget then .visit e.headBeta else .continue
  Core.transform (← instantiateMVars e) (pre := inline)

/-- For each alternative, its binders whose whole pattern is one discriminant, with that one. -/
def aliases (app : MatcherApp) : MetaM (Array (Array (Nat × Expr))) := do
  let head := mkAppN (.const app.matcherName app.matcherLevels.toList) app.params
  forallTelescope (← inferType head) fun parts _ =>
    (parts.extract (1 + app.discrs.size) (1 + app.discrs.size + app.alts.size)).mapM fun alternative => do
      forallTelescope (← inferType alternative) fun binders result =>
        (result.getAppArgs.zip app.discrs).filterMapM fun (pattern, discriminant) => do
          let some index := binders.idxOf? pattern | return none
          let same := (← inferType pattern) == (← inferType discriminant)
          return if same && discriminant.isFVar then some (index, discriminant) else none

/-- `function` with its `index`th binder, which it keeps, replaced by `value` in its body. -/
private def bypass (value : Expr) : Nat → Expr → Expr
  | 0, .lam name domain body info => .lam name domain (body.instantiate1 value |>.liftLooseBVars 0 1) info
  | index + 1, .lam name domain body info => .lam name domain (bypass value index body) info
  | _, function => function

private partial def tree (e : Expr) : ShapeM Json := do
  let type ← typeText e
  let node (kind : String) (parts : List Json) := Json.arr (#[Json.str kind, Json.str type] ++ parts)
  if let .fvar id := e then return node "var" [toString (← id.getUserName)]
  if type == "proof" then return node "proof" []
  if e.isLit || e.isCharLit || e.isAppOfArity ``OfNat.ofNat 3 || e.isAppOf ``OfScientific.ofScientific
      || ((← isType e) && type != "Prop") then
    return node "literal" [← plainText e]
  match e with
  | .lam name domain body _ | .forallE name domain body _ =>
    withLocalDeclD (← freshName name) domain fun bound => do
      return node (if e.isLambda then "fun" else "forall")
        [toString (← bound.fvarId!.getUserName), ← tree domain.cleanupAnnotations, ← tree (body.instantiate1 bound)]
  | .proj name index inner =>
    let some field := (getStructureFields (← getEnv) name)[index]? | return node "proof" []
    tree (← mkProjection inner field)
  | _ =>
    if let some app ← matchMatcherApp? e then
      let trees (terms : Array Expr) := toJson <$> terms.mapM tree
      let info := (← getMatcherInfo? app.matcherName).get!
      let alternatives := app.alts.zipWith (bs := ← aliases app) fun alternative =>
        Array.foldl (fun alternative (index, value) => bypass value index alternative) alternative
      return node "match" [← spell app.matcherName, ← trees app.params, toJson info.altNumParams,
        ← trees app.discrs, ← trees alternatives, ← trees app.remaining]
    let (function, arguments) := (e.getAppFn, e.getAppArgs)
    let info ← getFunInfoNArgs function arguments.size
    let explicit := arguments.zipIdx.filter fun (_, index) => info.paramInfo[index]?.all (·.isExplicit)
    let trees ← explicit.mapM (tree ·.1)
    let .const name _ := function | return node "apply" [← tree function, toJson trees]
    return node "call" [toString (privateToUserName name), ← spell name, toJson trees]

def termTree (e : Expr) : ShapeM Json := do tree (← flatten e)

end Bridge
