import Bridge.Goal.Tactic
import Bridge.Model.Reply
/-! Runs a proof that may be broken or hold `sorry`, for the feedback that a model mends it from. -/
open Lean Elab Meta

namespace Bridge.Model

private def remark (place : Position) (message : String) : Json :=
  json% { line: $(place.line), column: $(place.column), message: $message }

/-- The goal at each `sorry` that was reached. -/
private def holes (fileMap : FileMap) : TermElabM (Array Json) := do
  let mut found := #[]
  for tree in (← getInfoState).trees do
    let reached : Array (ContextInfo × Info) := (tree.substitute (← getInfoState).assignment).foldInfo (init := #[])
      fun context info all =>
        if isHole info.stx && info.stx.getHeadInfo matches .original .. then
          all.push (context, info) else all
    for (outer, info) in reached do
      let state ← match info with
        | .ofTacticInfo step =>
          ContextInfo.ppGoals { outer with mctx := step.mctxBefore } (step.goalsBefore.take 1)
        | .ofTermInfo term => outer.runMetaM term.lctx do
          Meta.ppGoal (← mkFreshExprMVar (← inferType term.expr)).mvarId!
        | _ => continue
      found := found.push (remark (fileMap.toPosition (info.stx.getPos?.getD 0)) (toString state))
  return found

private def attempt (goal : Goal) (proof : Syntax) : TermElabM Unit := do
  let tactics ← if proof.isOfKind ``Parser.Term.byTactic then pure proof[1]
    else `(tactic| exact $(⟨proof⟩))
  let left ← Tactic.run goal.mvar (Tactic.evalTactic tactics)
  Term.synthesizeSyntheticMVarsNoPostponing
  unless left.isEmpty do Term.reportUnsolvedGoals left

/-- Runs the proof of the last theorem in `text` on `goal`. Positions are those of `text`. -/
def runDraft : Handler := fun request => do
  let lemmas ← assumptions request
  let text : String ← field request "text"
  let fileMap := text.toFileMap
  onGoal request fun goal => do
    for (name, statement) in lemmas do assume name statement
    let some (.claim _ _ (.ok value)) := (← parts text).back? | throwError "no proof to run"
    if let some refusal ← screen value then throwError refusal
    withTheReader Core.Context ({ · with fileMap }) <| withRef value do
    withReader ({ · with errToSorry := true }) do
      enableInfoTree
      withSaveInfoContext <| tryCatchRuntimeEx (attempt goal value[1]) fun error => do
        logException error
      let errors ← (← Core.getMessageLog).toArray.filter (·.severity == .error) |>.mapM
        fun message => return remark message.pos (← message.data.toString)
      return json% { errors: $errors, holes: $(← holes fileMap), held: false }

end Bridge.Model
