import Bridge.Library.Lookup
/-! The ways in which a lemma, a constructor or a hypothesis fits a goal. -/
open Lean Meta Elab

namespace Bridge

/-- A lemma with a placeholder for each of its binders. -/
private structure Opened where
  binders : Array Expr
  explicit : Array Bool
  conclusion : Expr

private def open_ (lemma : Expr) : MetaM Opened := do
  let (binders, infos, conclusion) ← forallMetaTelescope (← instantiateMVars (← inferType lemma))
  return ⟨binders, infos.map (·.isExplicit), conclusion.cleanupAnnotations⟩

private def isOpen (binder : Expr) : MetaM Bool := return (← instantiateMVars binder).isMVar

/-- Fills in the instances, and says whether every binder that is no proof then has a value. -/
private def determined (binders : Array Expr) : MetaM Bool :=
  binders.allM fun binder => do
    let type ← instantiateMVars (← inferType binder)
    if (← isOpen binder) && (← isClass? type).isSome then
      let .some found ← trySynthInstance type | return false
      return ← isDefEq binder found
    return (← isProp type) || !(← instantiateMVars binder).hasExprMVar

/-- The explicit arguments as a script gives them: a hypothesis, `_`, or `?_` for a new goal. -/
private def spelled (lemma : Opened) (count : Nat) : MetaM (Array String) :=
  ((lemma.binders.zip lemma.explicit).take count).filterMapM fun (binder, explicit) => do
    unless explicit do return none
    let value ← instantiateMVars binder
    unless ← isProof value do return "_"
    if value.isFVar then return toString (← value.fvarId!.getUserName)
    return if value.isMVar then "?_" else "_"

/-- The arguments for the first `count` binders, unless some value among them is still unknown. -/
private def finished (lemma : Opened) (count : Nat) : MetaM (Array (Array String)) := do
  unless ← determined (lemma.binders.take count) do return #[]
  return #[← spelled lemma count]

/-- Runs `action` once for each hypothesis that proves the placeholder `premise`. -/
private def withHypotheses (premise : Expr) (action : MetaM (Array α)) : MetaM (Array α) := do
  let claim ← instantiateMVars (← inferType premise)
  let mut found := #[]
  for hypothesis in (← getPropHyps).reverse do
    if found.size ≥ 3 || claim.getAppFn.isMVar then break
    found := found ++ (← withoutModifyingMCtx do
      unless ← withTransparency .instances (isDefEq claim (← hypothesis.getType)) do return #[]
      premise.mvarId!.assign (.fvar hypothesis)
      action)
  return found

/-- The argument lists with which the lemma reduces the target to its premises. -/
private partial def backward (lemma : Opened) (target : Expr) : MetaM (Array (Array String)) := do
  let rec fill (index : Nat) : MetaM (Array (Array String)) := do
    let some binder := lemma.binders[index]?
      | finished lemma index
    unless (← isOpen binder) && (← isProof binder) do return ← fill (index + 1)
    let found ← withHypotheses binder (fill (index + 1))
    if found.isEmpty then fill (index + 1) else return found
  let head := lemma.conclusion.getAppFn
  unless head.isConst && head.constName? == target.getAppFn.constName? do return #[]
  let isGeneric := inToolchain (← getEnv) head.constName!
  unless ← withTransparency (if isGeneric then .instances else .default) (isDefEq lemma.conclusion target) do
    return #[]
  fill 0

/-- The argument lists with which the lemma's first premises are met by hypotheses. -/
private partial def forward (lemma : Opened) : MetaM (Array (Array String)) := do
  let rec fill (index : Nat) : MetaM (Array (Array String)) := do
    let some binder := lemma.binders[index]? | return #[]
    unless ← isProof binder do return ← fill (index + 1)
    if (← isClass? (← inferType binder)).isSome then return ← fill (index + 1)
    withHypotheses binder do
      let longer ← fill (index + 1)
      unless longer.isEmpty do return longer
      finished lemma (index + 1)
  fill 0

/-- The places where `side` can be rewritten to `other`: hypotheses by name, and `⊢` for the target. -/
private def occurrences (side other target : Expr) : MetaM (Array String) := do
  if side.getAppFn.isMVar || side.int?.isSome then return #[]
  let hypotheses ← (← getPropHyps).mapM fun id => return (toString (← id.getUserName), ← id.getType)
  (#[("⊢", target)] ++ hypotheses).filterMapM fun (name, claim) => withoutModifyingMCtx do
    let abstracted ← withTransparency .instances (kabstract (← instantiateMVars claim) side)
    -- A pattern with a function in it fits anything, with that function as the identity.
    let isIdentity (term : Expr) := term.isLambda && term.bindingBody! == .bvar 0
    let isForced := ((← instantiateMVars other).find? isIdentity).isSome
      && ((← instantiateMVars claim).find? isIdentity).isNone
    return if abstracted.hasLooseBVars && !isForced then some name else none

private def usesOf (name : String) (target : Expr) : TermElabM Json := do
  let lemma ← Term.withoutErrToSorry (Term.elabTerm (← parseWith Parser.termParser s!"@{name}") none)
  let opened ← open_ lemma
  let sides := opened.conclusion.iff? <|> opened.conclusion.eq?.map (·.2)
  -- A fact that a hypothesis already states is no news.
  let facts ← (← withoutModifyingMCtx (forward opened)).filterM fun arguments => do
    try
      let fact ← inferType (← readTerm (" ".intercalate (name :: arguments.toList)))
      return (← withReducible (findLocalDeclWithType? fact)).isNone
    catch _ => return false
  return json% {
    backward: $(← withoutModifyingMCtx (backward opened target)), forward: $facts,
    left: $(← sides.elim (pure #[]) fun (left, right) => occurrences left right target),
    right: $(← sides.elim (pure #[]) fun (left, right) => occurrences right left target)
  }

/--
For each of `names`, or null: the arguments with which it applies `backward` and `forward`, and the
places where the `left` and the `right` side of its equation occur.
-/
def findUses : Handler := fun request => do
  let names : Array String ← field request "names"
  onGoal request fun goal => do
    let target := (← instantiateMVars (← goal.mvar.getType)).cleanupAnnotations
    let uses ← names.mapM fun name => withoutModifyingState <| withCurrHeartbeats <|
      withTheReader Core.Context ({ · with maxHeartbeats := 300 * 1000 }) <|
        tryCatchRuntimeEx (usesOf name target) fun _ => pure .null
    return json% { uses: $uses, held: false }

end Bridge
