import Bridge.Own
import Bridge.Goal.Statement
import Bridge.Premises.Source
/-! The tactics and lemma sets that do not come with Lean, as the proofs near a goal call them. -/
open Lean Meta Parser

namespace Bridge.Premises

/-- Whether `name` is a `simp` or `grind` set that a package declared. -/
private def isOwnSet (name : Name) : CoreM Bool := do
  let simp := (← getSimpExtension? name).map (·.ext.name)
  let grind := (← Grind.getExtension? name).map (·.ext.name)
  return (simp <|> grind).any (!(`Lean).isPrefixOf ·)

/--
The calls in `stx`, whose innermost enclosing tactic is `call`. Each comes as whether it is about a
set, the name of that set or of the tactic, and its syntax.
-/
private partial def callsIn (tactics : SyntaxNodeKindSet) (stx : Syntax) (call : Option Syntax) :
    CoreM (Array (Bool × Name × Syntax)) := do
  match stx with
  | .ident _ _ name _ =>
    let some call := call | return #[]
    return if ← isOwnSet name then #[(true, name, call)] else #[]
  | .node _ kind arguments =>
    if stx.isQuot then return #[]
    let isTactic := tactics.contains kind && kind != choiceKind && kind != nullKind
    let arguments := if kind == choiceKind then arguments.take 1 else arguments
    let inner ← arguments.flatMapM (callsIn tactics · (if isTactic then stx else call))
    let env ← getEnv
    let isOwn := isTactic && env.contains kind && !inToolchain env kind
    return if isOwn then #[(false, privateToUserName kind, stx)] ++ inner else inner
  | _ => return #[]

/-- The command on these lines of an imported module, if its source is at hand and parses here. -/
private def importedCommand? (module : Name) (first last : Nat) : CoreM (Option Syntax) := do
  if isToolchainModule module then return none
  let text := textBetween (← sourceLines module) first last
  return (runParserCategory (← getEnv) `command text).toOption

/-- The call's text with its later lines moved left as far as its first. -/
private def textOf (call : Syntax) : Option String := do
  let text ← call.getSubstring? (withLeading := false) (withTrailing := false)
  let column := text.str.toFileMap.toPosition text.startPos |>.column
  let first :: later := text.toString.crlfToLf.splitOn "\n" | none
  let dedent (line : String) :=
    let indent := (line.toList.takeWhile (· == ' ')).length
    String.ofList (line.toList.drop (min column (indent - 2)))
  return "\n".intercalate (first :: later.map dedent)

/--
The calls in each of the `proofs`, which are the file's theorems by name, or imported ones by module
and lines, and then in the `above` declarations that are nearest above the goal.
-/
def findOwnTactics : Handler := fun request => do
  let proofs : Array Json ← field request "proofs"
  let above : Nat ← field request "above"
  onGoal request fun goal => do
    let inFile := commandsAbove goal
    let named ← proofs.mapM fun proof =>
      match fieldD proof "module" (none : Option String) with
      | none => pure <| (inFile.find? (toString ·.1 == fieldD proof "name" "")).map (·.2)
      | some module =>
        importedCommand? module.toName (fieldD proof "first_line" 0) (fieldD proof "last_line" 0)
    let some category := getParserCategory? (← getEnv) `tactic | throwError "no tactics"
    let calls (command : Option Syntax) : CoreM Json := do
      let found ← callsIn category.kinds (command.getD .missing) none
      return toJson <| found.filterMap fun (isSet, name, call) =>
        (textOf call).map fun text => json% { is_set: $isSet, name: $(toString name), text: $text }
    return json% {
      proofs: $(← named.mapM (calls ·)),
      above: $(← (inFile.reverse.take above).mapM (calls ·.2)), held: false }

end Bridge.Premises
