import Lean
/-! Edits that shorten a script, found from what Lean did when it ran it. -/
open Lean Elab

namespace Bridge

/-- Replace the bytes `[start, stop)` of the script. -/
structure ScriptEdit where
  start : Nat
  stop : Nat
  text : String
  deriving ToJson, BEq

private def customInfos (trees : Array InfoTree) : Array CustomInfo :=
  trees.foldl (init := #[]) fun found tree => tree.foldInfo (init := found) fun
    | _, .ofCustomInfo info, found => found.push info
    | _, _, found => found

/-- What `exact?`, `simp?` and their like found. -/
def suggestionEdits (script : String) (trees : Array InfoTree) : Array ScriptEdit :=
  let map := script.toFileMap
  (customInfos trees).filterMap fun info => do
    let suggestion ← info.value.get? Meta.Tactic.TryThis.TryThisInfo
    let range := map.lspRangeToUtf8Range suggestion.edit.range
    return ⟨range.start.byteIdx, range.stop.byteIdx, suggestion.edit.newText⟩

/-- Rewrites the bracketed list of `tactic` to the arguments that `keep` accepts. -/
private def keepArguments (script : String) (tactic : Syntax) (keep : Nat → Syntax → Bool) :
    Option ScriptEdit := do
  let isList (part : Syntax) := part.getNumArgs == 3 && part[0].isToken "["
  let list ← (tactic.getArgs.flatMap fun part => #[part, part[0]]).find? isList
  let range ← list.getRange?
  let arguments := list[1].getSepArgs
  let kept ← (arguments.zipIdx.filter fun (argument, index) => keep index argument).mapM
    fun (argument, _) => do
      let range ← argument.getRange?
      return String.Pos.Raw.extract script range.start range.stop
  guard (kept.size < arguments.size)
  let text := if kept.isEmpty then "" else s!" [{", ".intercalate kept.toList}]"
  return ⟨range.start.byteIdx - 1, range.stop.byteIdx, text⟩

/-- Drops the `simp` arguments that Lean's linter would call unused. -/
def simpEdits (script : String) (trees : Array InfoTree) : Array ScriptEdit :=
  let runs := (customInfos trees).filterMap fun info =>
    (info.value.get? Tactic.UnusedSimpArgsInfo).map fun used => (info.stx, used.mask)
  let edits := runs.filterMap fun (tactic, _) => do
    guard (tactic.getRange? (canonicalOnly := true)).isSome
    keepArguments script tactic fun index _ => runs.any fun (other, mask) =>
      other.getRange? == tactic.getRange? && mask.getD index true
  edits.toList.eraseDups.toArray

/--
Whether a proof with the constants `used` needs the argument `constant`. A function stands for its
equations, since the function itself is in every proof about it.
-/
private def leftTrace (constant : Name) (used : NameSet) : CoreM Bool := do
  let name := privateToUserName constant
  let info ← getConstInfo constant
  let isFunction := info matches .defnInfo _ && !(← (Meta.isProp info.type).run')
  return used.any fun other =>
    match isFunction, privateToUserName other with
    | true, .str owner last => owner == name && last.startsWith "eq_"
    | _, other => !isFunction && name.isPrefixOf other

/-- Drops the arguments of `grind` that left no trace among the constants of the proof. -/
def grindEdits (script : String) (tactics : Syntax) (used : NameSet) : CoreM (Array ScriptEdit) := do
  let mut edits := #[]
  for tactic in tactics.topDown do
    unless tactic.isOfKind ``Parser.Tactic.grind do continue
    let mut idle : NameSet := {}
    for part in tactic.topDown do
      unless part.isIdent do continue
      let [(constant, [])] ← resolveGlobalName part.getId | continue
      unless ← leftTrace constant used do idle := idle.insert part.getId
    let keep (_ : Nat) (argument : Syntax) :=
      (argument.find? (·.isToken "-")).isSome || (argument.find? (·.isOfKind ``Parser.Term.app)).isSome
        || (argument.find? fun part => part.isIdent && idle.contains part.getId).isNone
    edits := edits ++ (keepArguments script tactic keep).toArray
  return edits

end Bridge
