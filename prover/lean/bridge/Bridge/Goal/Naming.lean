import Lean
/-! Names for the hypotheses that a script could not otherwise mention. -/
open Lean Meta

namespace Bridge

private def candidates (decl : LocalDecl) : MetaM (List String) := do
  let written := decl.userName.eraseMacroScopes.toString
  let anonymous := ["a", "x", "_", "_h"].contains written || !written.all fun c => c.isAlphanum || c == '_'
  if ← isProp decl.type then
    return [if written.startsWith "ih" || written.endsWith "_ih" then "ih" else "h"]
  unless anonymous do return [written]
  return if decl.type.isAppOf ``List then ["xs", "ys", "zs"] else ["x", "y", "z"]

/-- Names every inaccessible or shadowed hypothesis, as `rename_i` with the returned names does. -/
def nameHypotheses (goal : MVarId) : MetaM (MVarId × Array String) := goal.withContext do
  let mut context ← getLCtx
  let decls := context.decls.toArray.filterMap id |>.filter (!·.isImplementationDetail)
  let hidden := decls.filter fun decl =>
    decl.userName.hasMacroScopes || decls.any fun later =>
      later.userName == decl.userName && later.index > decl.index
  let mut names := #[]
  for decl in hidden do
    let stems ← candidates decl
    let numbered := (List.range (decls.size + 1)).map fun n => s!"{stems.head!}{n + 1}"
    let free ← (stems ++ numbered).findM? fun name =>
      return !context.usesUserName (.mkSimple name) && (← resolveGlobalName (.mkSimple name)).isEmpty
    let name := free.getD s!"{stems.head!}_{decl.index}"
    context := context.setUserName decl.fvarId (.mkSimple name)
    names := names.push name
  let named ← mkFreshExprMVarAt context (← getLocalInstances) (← goal.getType) .syntheticOpaque
  return (named.mvarId!, names)

end Bridge
