import Bridge.Document.Meaning
import Bridge.Premises.Query
/-! How each of some constants can be used at a goal. -/
open Lean Meta

namespace Bridge.Premises

private def kindOf (info : ConstantInfo) : MetaM String :=
  forallTelescope info.type fun _ claim => do
    let claim := claim.consumeMData
    if claim.isApp && claim.getAppFn.isFVar then
      -- A principle concludes with its motive, applied to the variables that it is about.
      if claim.getAppArgs.all (·.isFVar) && !(← isType claim.appArg!) then
        if (← inferType claim).isSort then return "principle"
    unless ← isProp claim do
      return if info matches .inductInfo _ then "predicate" else "definition"
    return if claim.isEq then "equation" else if claim.iff?.isSome then "iff" else "fact"

/-- The first modifier with which `grind` finds a pattern for a lemma. -/
private def modifier? (name : Name) (rewrites : Bool) : MetaM (Option String) := do
  let priorities ← Grind.getGlobalSymbolPriorities
  let general : List (Grind.EMatchTheoremKind × String) :=
    [(.default false, ""), (.bwd false, "← "), (.fwd, "→ "),
      (.rightLeft, "<= "), (.leftRight, "=> ")]
  let choices :=
    if rewrites then (.eqLhs false, "= ") :: general ++ [(.eqRhs false, "=_ ")] else general
  choices.findSomeM? fun (kind, text) =>
    try
      discard <| Grind.mkEMatchTheoremForDecl name kind priorities
      return some text
    catch _ => return none

/-- Whether `grind` takes a definition's equations, or the rules of an inductive predicate. -/
private def unfoldsInGrind (info : ConstantInfo) : MetaM Bool := do
  match info with
  | .defnInfo _ =>
    if ← isReducible info.name then return false
    -- Equations are slow to make, and only Lean's own functions can be forbidden as patterns.
    unless inToolchain (← getEnv) info.name do return true
    try return (← Grind.mkEMatchEqTheoremsForDef? info.name).isSome catch _ => return false
  | .inductInfo info =>
    let priorities ← Grind.getGlobalSymbolPriorities
    try
      info.ctors.forM (discard <| Grind.mkEMatchTheoremForDecl · (.default false) priorities)
      return true
    catch _ => return false
  | _ => return false

/-- Each constant's kind and `grind` modifier, by its name and statement. -/
initialize usages : IO.Ref (Std.HashMap (Name × UInt64) (String × Option String)) ← IO.mkRef {}

private def usage (info : ConstantInfo) : MetaM (String × Option String) := do
  let key := (info.name, info.type.hash)
  if let some known := (← usages.get)[key]? then return known
  let kind ← kindOf info
  let modifier ← match kind with
    | "principle" => pure none
    | "definition" | "predicate" => pure (if ← unfoldsInGrind info then some "" else none)
    | _ => if info matches .defnInfo _ then pure none else modifier? info.name (kind != "fact")
  usages.modify (·.insert key (kind, modifier))
  return (kind, modifier)

/-- What the constants above the latest goal rest on. -/
initialize bases : IO.Ref (String × Std.HashMap Name Document.Basis) ← IO.mkRef ("", {})

private def isProved (env : Environment) (site : String) (name : Name) : IO Bool :=
  bases.modifyGet fun (last, known) =>
    let known := if last == site then known else {}
    let (basis, known) := Document.basisOf name (.of env) |>.run known
    (!basis.axioms.contains ``sorryAx, site, known)

private def describe (goal : Goal) (site : String) (usable : Bool) (name : Name) :
    MetaM (Option Json) := do
  let env ← getEnv
  let some info := env.find? name | return none
  if !goal.site.env.contains name || Linter.isDeprecated env name then return none
  let some spelling ← unresolveNameGlobalAvoidingLocals? name | return none
  let (kind, modifier) ← usage info
  let isDefinition := kind == "definition"
  let isOverloaded := (env.getProjectionFnInfo? name).any (·.fromClass)
  let ofInstance := (← isInstance name) || (← isInstance name.getPrefix)
  if isDefinition && (isOverloaded || ofInstance) then return none
  if usable && isDefinition && (!(info matches .defnInfo _) || env.isProjectionFn name) then
    return none
  let simp ← getSimpTheorems
  let grind := Grind.grindExt.getState env
  let isSimp := simp.isLemma (.decl name) || simp.isLemma (.decl name (post := false))
    || simp.isDeclToUnfold name || simp.toUnfoldThms.contains name
  let isGrind := grind.ematch.contains (.decl name) || grind.casesTypes.contains name
    || grind.ematch.contains (.decl (name ++ `eq_1))
  return json% {
    name: $(toString name), spelling: $(toString spelling), own: $(isOwn env name),
    in_toolchain: $(inToolchain env name),
    proved: $(← isProved goal.site.env site name), kind: $kind, is_simp: $isSimp,
    is_grind: $isGrind, grind: $(modifier.map (· ++ toString spelling)) }

/--
The first `count` of `names` that can be written at the goal. With `usable`, the definitions that
cannot be unfolded there are passed over.
-/
def describePremises : Handler := fun request => do
  let names : Array String ← field request "names"
  let count : Nat ← field request "count"
  let site : String ← field request "site"
  onGoal request fun goal => do
    let mut found := #[]
    for name in names do
      if found.size ≥ count then break
      if let some premise ← describe goal site (fieldD request "usable" true) name.toName then
        found := found.push premise
    return json% { premises: $found, held: false }

end Bridge.Premises
