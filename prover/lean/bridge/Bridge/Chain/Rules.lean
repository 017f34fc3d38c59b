import Bridge.Own
/-! Lemmas and hypotheses as rules, indexed by what they conclude and by what they need. -/
open Lean Meta

namespace Bridge.Chain

/-- One way of reading a proof as premises and a conclusion. -/
structure Rule where
  proof : Expr
  /-- The part that is taken of each `∧` and `↔` in its conclusion: true for the first. -/
  path : List Bool := []
  premises : Nat := 0
  /-- Rules of a lower rank are tried first. -/
  rank : Nat := 0
  deriving BEq

/-- A rule with a placeholder for each of its binders. -/
structure Opened where
  proof : Expr
  conclusion : Expr
  /-- The placeholders for proofs and instances. -/
  premises : Array MVarId := #[]

structure State where
  byConclusion : DiscrTree Rule := {}
  /-- Each rule with the place of the premise. -/
  byPremise : DiscrTree (Rule × Nat) := {}
  /-- For claims without placeholders: a proof, or the depth at which none was found. -/
  settled : Std.HashMap Expr (Except Nat Expr) := {}
  /-- Whether each comparison that was tried follows from the hypotheses by `omega`. -/
  compared : Std.HashMap Expr Bool := {}
  /-- How many more rules may be tried. -/
  fuel : Nat := 0

abbrev ChainM := StateRefT State MetaM

/-- What a variable that the search brought in is called, until the client gives it a plain name. -/
def newName (id : FVarId) : String := s!"chained_{hash id}"

/-- The body of the user's definition at the head of `term`, if it can be opened. -/
def unfoldHead? (term : Expr) : MetaM (Option Expr) := do
  let some name := term.getAppFn.constName? | return none
  unless isUnfoldable (← getEnv) name do return none
  withDefault do (← unfoldDefinition? term).mapM (whnfCore ·)

/-- `claim` without the definitions that only give another of the user's predicates a new name. -/
partial def canonical (claim : Expr) : MetaM Expr := do
  let claim ← whnfCore (← instantiateMVars claim).cleanupAnnotations
  let some body ← unfoldHead? claim | return claim
  let some head := body.getAppFn.constName? | return claim
  if inToolchain (← getEnv) head || head == claim.getAppFn.constName! then return claim
  canonical body

def isInstanceGoal (claim : Expr) : MetaM Bool := do
  return claim.getAppFn.constName?.any (isClass (← getEnv))

def unify (a b : Expr) : MetaM Bool := withTransparency .instances (isDefEq a b)

private def part (proof : Expr) (claim : Expr) (first : Bool) : MetaM (Expr × Expr) := do
  if let some (a, b) := claim.and? then
    let projection := mkConst (if first then ``And.left else ``And.right)
    return (mkApp3 projection a b proof, if first then a else b)
  let some (a, b) := claim.iff? | throwError "the rule has no parts"
  let implication ← if first then mkArrow a b else mkArrow b a
  return (mkApp3 (mkConst (if first then ``Iff.mp else ``Iff.mpr)) a b proof, implication)

def Rule.open (rule : Rule) : MetaM Opened := do
  let rec go (proof claim : Expr) (premises : Array MVarId) (path : List Bool) : MetaM Opened := do
    let (binders, infos, claim) ← forallMetaTelescope claim.cleanupAnnotations
    let needed ← (binders.zip infos).filterM fun (binder, info) =>
      pure info.isInstImplicit <||> isProof binder
    let (proof, premises) := (mkAppN proof binders, premises ++ needed.map (·.1.mvarId!))
    let first :: path := path | return { proof, conclusion := ← canonical claim, premises }
    let (proof, claim) ← part proof claim.cleanupAnnotations first
    go proof claim premises path
  let proof ← rule.proof.constName?.elim (pure rule.proof) mkConstWithFreshMVarLevels
  go proof (← instantiateMVars (← inferType proof)) #[] rule.path

/-- The rules that a proof gives: itself, each conjunct, and each direction of an equivalence. -/
partial def rulesOf (rule : Rule) : MetaM (Array Rule) := do
  let (claim, premises) ← withoutModifyingMCtx do
    let opened ← rule.open
    let written ← instantiateMVars (← inferType opened.proof)
    let proofs ← opened.premises.filterM fun premise =>
      return !(← isInstanceGoal (← premise.getType))
    return (written.cleanupAnnotations, proofs.size)
  let parts ← if claim.and?.isSome || claim.iff?.isSome then
    #[true, false].flatMapM fun first => rulesOf { rule with path := rule.path ++ [first] }
  else pure #[]
  let isOpen := claim.getAppFn.isMVar
  return if isOpen || claim.and?.isSome then parts else parts.push { rule with premises }

/-- Whether it wraps its variables in larger terms, and so would give new facts without end. -/
private def builds (opened : Opened) : MetaM Bool := do
  let premises ← opened.premises.mapM fun premise => do instantiateMVars (← premise.getType)
  if opened.conclusion.isAppOf ``Exists then return false
  opened.conclusion.getAppArgs.anyM fun argument => do
    let isNew := argument.isApp && argument.hasExprMVar && !premises.any (argument.occurs ·)
    pure isNew <&&> isConstructorApp argument

/-- A rule with the keys of its conclusion, and of each premise through which it is used forwards. -/
private structure Entry where
  rule : Rule
  conclusion : Array DiscrTree.Key
  premises : Array (Array DiscrTree.Key × Nat)

/-- Whether `premise` has only some of the variables of `other`, as a well-formed context does. -/
def isSideCondition (premise other : Expr) : Bool :=
  let (own, all) := ((premise.collectMVars {}).result, (other.collectMVars {}).result)
  own.size < all.size && own.all all.contains

/-- The premises that set a rule off, each with its place. Nearly every rule has side conditions. -/
private def triggers (opened : Opened) : MetaM (Array (Expr × Nat)) := do
  if ← builds opened then return #[]
  let claims ← opened.premises.mapM fun premise => do canonical (← premise.getType)
  claims.zipIdx.filterM fun (claim, _) =>
    return !(claims.any (isSideCondition claim) || claim.getAppFn.isMVar || (← isInstanceGoal claim))

private def entriesOf (proof : Expr) : MetaM (Array Entry) := do
  (← rulesOf { proof }).mapM fun rule => withoutModifyingMCtx <| withReducible do
    let opened ← rule.open
    let premises ← (← triggers opened).mapM fun (claim, place) =>
      return (← DiscrTree.mkPath claim, place)
    return { rule, conclusion := ← DiscrTree.mkPath opened.conclusion, premises }

/-- The entries of each lemma, by its name and statement. -/
private initialize lemmaEntries : IO.Ref (Std.HashMap (Name × UInt64) (Array Entry)) ← IO.mkRef {}

private def addEntries (entries : Array Entry) (rank : Nat) : ChainM Unit :=
  for entry in entries do
    let rule := { entry.rule with rank }
    modify fun s => { s with
      byConclusion := s.byConclusion.insertKeyValue entry.conclusion rule
      byPremise := entry.premises.foldl (init := s.byPremise) fun tree (keys, place) =>
        tree.insertKeyValue keys (rule, place) }

def addHypothesis (proof : Expr) (rank := 0) : ChainM Unit := do addEntries (← entriesOf proof) rank

def addLemma (name : Name) (rank : Nat) : ChainM Unit := do
  let key := (name, (← getConstVal name).type.hash)
  let entries ← ((← lemmaEntries.get)[key]?).getDM (entriesOf (mkConst name))
  lemmaEntries.modify (·.insert key entries)
  addEntries entries rank

end Bridge.Chain
