import Bridge.Compat
import Bridge.Goal.Print
import Bridge.Goal.Footprint
import Bridge.Goal.Naming
/-! Goals made from statements, and statements made from goals. -/
open Lean Meta Elab

namespace Bridge

/-- Runs `action` on the request's goal. A failure in Lean is the reply's `error`. -/
def onGoal (request : Json) (action : Goal → TermElabM Json) : BridgeM Json := do
  let goal ← goals.find (← field request "goal")
  match ← goal.run (.ofRequest request) (action goal) with
  | .ok reply => return reply
  | .error error => return json% { error: $error, held: false }

/-- `options` without those on printing, which must not change the text of lemmas and proofs. -/
private def plainPrinting (options : Options) : Options := Id.run do
  let mut plain := options
  for (name, _) in options do
    if name.getRoot == `pp then plain := plain.erase name
  return plain

/-- Holds `mvar` under `name`, with all its hypotheses named, and gives what the search ranks by. -/
def holdGoal (goal : Goal) (name : String) (mvar : MVarId) : TermElabM Json := do
  let tag := ((← mvar.getTag).eraseMacroScopes.components.getLast?.map toString).getD ""
  let (mvar, renamed) ← nameHypotheses mvar
  let context := (← mvar.getDecl).lctx
  let implicit := renamed.filter fun name =>
    (context.findFromUserName? (.mkSimple name)).any (!·.binderInfo.isExplicit)
  goals.hold name { ← goal.successor mvar with options := plainPrinting goal.options }
  let (statement, _) ← closeGoal mvar
  let names := (← mvar.getDecl).lctx.foldl (fun names decl => mixHash names decl.userName.hash) 0
  return json% {
    goal: $name, renamed: $renamed, implicit: $implicit, tag: $tag, footprint: $(← footprint mvar),
    statement: $(toString statement.hash), names: $(toString names)
  }

/-- The environment above the declaration, with what its own name and `open … in` bring into scope. -/
private def above (goal : Goal) : CoreM Environment := do
  withEnv (goal.site.env.setExporting (← getEnv).isExporting) do
    let mut space := goal.currNamespace
    while !space.isAnonymous do
      activateScoped space
      space := space.getPrefix
    for opened in goal.openDecls do
      if let .simple name _ := opened then activateScoped name
    getEnv

/-- `env` with the `simp` and `grind` lemmas of `other`. -/
private def withLemmasOf (other env : Environment) : Environment :=
  let env := simpExtension.modifyState env fun _ => simpExtension.getState other
  first_of%
    (Grind.grindExt.modifyState env fun _ => Grind.grindExt.getState other) (env)

/--
Takes over a hole's goal for a search. Its environment has the very theorem that is to be proved,
which `simp`, `grind` and a library search would use. So it goes back to the one above, or if the
goal needs something that the declaration made, to the `simp` and `grind` lemmas of that one.
-/
def adoptGoal : Handler := fun request => do
  let id ← field request "id"
  onGoal request fun goal => do
    let mut constants := (← instantiateMVars (← goal.mvar.getType)).getUsedConstants
    for decl in ← getLCtx do
      for term in decl.type :: decl.value?.toList do
        constants := constants ++ (← instantiateMVars term).getUsedConstants
    let above ← above goal
    if constants.all above.contains then setEnv above
    else modifyEnv (withLemmasOf above)
    holdGoal goal id goal.mvar

private def introduce (statement : Expr) (count : Nat) : MetaM MVarId := do
  return (← (← mkFreshExprSyntheticOpaqueMVar statement).mvarId!.introNP count).2

/-- The goal's site as a goal's surroundings: nothing from the declaration below it is in scope. -/
private def atSite (goal : Goal) : Goal :=
  let scope := goal.site.scope
  { goal with env := goal.site.env, options := plainPrinting scope.opts,
              currNamespace := scope.currNamespace, openDecls := scope.openDecls }

/-- Makes a goal of a helper theorem's `signature`. -/
def stateLemma : Handler := fun request => do
  let id ← field request "id"
  let signature ← field request "signature"
  let hole ← goals.find (← field request "goal")
  let state (goal : Goal) := goal.run (.ofRequest request) do
    let (statement, count) ← readSignature signature
    let known := statement.getUsedConstants.all goal.env.contains
    return (known, ← holdGoal goal id (← withLCtx {} {} (introduce statement count)))
  let mut reply ← state (atSite hole)
  -- A `match` in the statement may be one that the declaration has too, and must then be the same.
  if reply matches .ok (false, _) then reply ← state { atSite hole with env := hole.env }
  return match reply with
    | .ok (_, reply) => reply
    | .error error => json% { error: $error, held: false }

private def explicitNames : Expr → Nat → List String
  | .forallE name _ body info, count + 1 =>
    (if info.isExplicit then [toString name] else []) ++ explicitNames body count
  | _, _ => []

/--
The goal as Lean shows it, and as the signature of a helper theorem with the `arguments` that apply
it. Given `without`, those hypotheses and the variables that nothing mentions are left out. With
`briefly` there is no signature, which takes far longer since it is read back.
-/
def showGoal : Handler := fun request => do
  let goal ← goals.find (← field request "goal")
  let closed ← goal.run (.ofRequest request) do
    let mut mvar := goal.mvar
    if let .ok (names : Array String) := request.getObjValAs? _ "without" then
      for decl in (← getLCtx).decls.toArray.filterMap id |>.reverse do
        let isData := !(← isProp decl.type) && (← isClass? decl.type).isNone
        if isData || names.contains decl.userName.toString then mvar ← mvar.tryClear decl.fvarId
    return (toString (← ppGoal goal.mvar), ← closeGoal mvar, ← getEnv)
  let .ok (text, (statement, count), env) := closed | return json% { text: "", held: false }
  if fieldD request "briefly" false then return json% { text: $text, held: false }
  let signature ← { atSite goal with env }.run (.ofRequest request) (printSignature statement count)
  let arguments := explicitNames statement count
  return json% { text: $text, signature: $(signature.toOption.join), arguments: $arguments, held: false }

end Bridge
