import Bridge.Goal.Statement
/-! Runs a script on a held goal. -/
open Lean Meta Elab

namespace Bridge

structure Assumption where
  name : String
  goal : String
  deriving FromJson

/-- The name and statement of each of the request's `lemmas`. -/
def assumptions (request : Json) : BridgeM (Array (Name × Expr)) :=
  (fieldD request "lemmas" (#[] : Array Assumption)).mapM fun lemma => do
    let held ← goals.find lemma.goal
    let env := (← goals.find (← field request "goal")).env
    -- An auxiliary definition that only the lemma's own statement made is unfolded.
    let portable := do deltaExpand (← closeGoal held.mvar).1 (!env.contains ·)
    let .ok statement ← held.run {} portable | throw (.message "unusable lemma")
    return (held.currNamespace ++ .mkSimple lemma.name, statement)

/-- Lets scripts use a lemma that may not be proved yet. -/
def assume (name : Name) (statement : Expr) : MetaM Unit := do
  unless (← getEnv).contains name do
    let levelParams := (collectLevelParams {} statement).params.toList
    addDecl <| .axiomDecl { name, levelParams, type := statement, isUnsafe := false }

/-- The constants of `proof`, looking through auxiliary theorems that were not in `before`. -/
private partial def constantsOf (before after : Environment) (proof : Expr) (found : NameSet := {}) :
    NameSet :=
  proof.getUsedConstants.foldl (init := found) fun found name =>
    if found.contains name then found else
    match before.contains name || isReservedName after name, after.find? name with
    | false, some (.thmInfo info) => constantsOf before after info.value (found.insert name)
    | _, _ => found.insert name

/-- Rewrites tactics into ones that do the same in less time. -/
initialize hastener : IO.Ref (Syntax → Syntax) ← IO.mkRef id

private def runScript (goal : MVarId) (script : String) : TermElabM (Syntax × List MVarId) := strictly do
  let tactics ← parseWith Parser.Tactic.tacticSeq script
  withTheReader Core.Context ({ · with fileMap := script.toFileMap, ref := tactics }) do
    let left ← withSaveInfoContext <| Tactic.run goal <| withReader ({ · with recover := false }) <|
      Tactic.withTacticInfoContext tactics do
        Tactic.evalTactic ((← hastener.get) tactics)
        Term.synthesizeSyntheticMVarsNoPostponing
    return (tactics, left)

/-- The proof that was built for `goal`, with a stand-in for each goal that is `left`. -/
private def proofOf (goal : MVarId) (left : List MVarId) : MetaM Expr := withoutModifyingState do
  for subgoal in left do
    let type ← instantiateMVars (← subgoal.getType)
    unless (← subgoal.withContext (isProp type)) && !type.hasExprMVar do
      throwError "the script leaves data to be supplied"
    subgoal.assign (mkApp (.const ``lcProof []) type)
  let proof ← instantiateMVars (.mvar goal)
  if proof.hasSorry then throwError "the script uses `sorry`"
  if proof.hasExprMVar then throwError "the script leaves a placeholder unfilled"
  return proof

/-- For each `have` with which a proof begins, whether the rest uses it. -/
private def neededFacts : Expr → List Bool
  | .mdata _ inner => neededFacts inner
  | .letE _ _ _ rest _ => rest.hasLooseBVar 0 :: neededFacts rest
  | _ => []

/-- The edits that shorten a script, given its syntax, what Lean did, and the proof's constants. -/
initialize tidier : IO.Ref (String → Syntax → Array InfoTree → NameSet → CoreM Json) ←
  IO.mkRef fun _ _ _ _ => pure (json% { found: [], simp: [], grind: [] })

/--
Runs `script` with `lemmas` assumed. The reply has the `goals` that are left, the lemmas `used`,
the `unsound` constants of the project that the proof needs, each with its axioms, which of its
opening `facts` it needs, and the edits that make the script shorter.
-/
private def runOnGoal : Handler := fun request => do
  let id : String ← field request "id"
  let script ← field request "script"
  let lemmas ← assumptions request
  onGoal request fun goal => do
    for (name, statement) in lemmas do assume name statement
    let before ← getEnv
    enableInfoTree true
    let (tactics, left) ← runScript goal.mvar script
    if fieldD request "closes" true && !left.isEmpty then
      throwError "unsolved goals\n{goalsToMessageData left}"
    let proof ← proofOf goal.mvar left
    let used := constantsOf before (← getEnv) proof
    let mut unsound := #[]
    for name in used do
      if inToolchain before name || lemmas.any (·.1 == name) then continue
      let user := privateToUserName name
      if (before.findAsync? name).any (·.kind matches .thm | .axiom)
          && !goal.site.env.contains name && !user.isInternalDetail && !isReservedName before name then
        throwError "`{user}` cannot be used in its own proof"
      let axioms := (← collectAxioms name).filter fun name =>
        ![``propext, ``Classical.choice, ``Quot.sound].contains name
      if !axioms.isEmpty && (goal.site.env.contains name || axioms.contains name) then
        unsound := unsound.push (toString user, axioms.map toString)
    let trees := (← getInfoTrees).toArray
    let subgoals ← left.mapIdxM fun index mvar => holdGoal goal s!"{id}.{index}" mvar
    return (← (← tidier.get) script tactics trees used).mergeObj <| json% {
      goals: $subgoals, held: $(!left.isEmpty), unsound: $unsound, facts: $(neededFacts proof),
      used: $((lemmas.filter (used.contains ·.1)).map (·.1.getString!))
    }

/-- As `runOnGoal`, and whether the heartbeats ran out: `grind` reports that as any failure. -/
def runTactics : Handler := fun request => do
  let start ← IO.getNumHeartbeats
  let reply ← runOnGoal request
  let spent := (← IO.getNumHeartbeats) - start
  return reply.setObjVal! "ran_out" (decide (spent ≥ 1000 * (Limits.ofRequest request).heartbeats))

/-- Which of `scripts` parse here: the tactics that the file's imports provide. -/
def probeTactics : Handler := fun request => do
  let scripts : Array String ← field request "scripts"
  onGoal request fun _ => do
    let known ← scripts.filterM fun script =>
      try discard (parseWith Parser.Tactic.tacticSeq script); pure true catch _ => pure false
    return json% { known: $known, held: false }

end Bridge
