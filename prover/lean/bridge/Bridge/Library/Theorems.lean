import Bridge.Library.Lookup
/-! The user's own theorems and class laws that have to do with a goal. -/
open Lean Meta

namespace Bridge

/-- The imported theorems of the user's package, by each constant of theirs that they mention. -/
initialize importedTheorems : IO.Ref (Option (NameMap (Array Name))) ← IO.mkRef none

/-- Whether a person wrote it: it is no equation, injectivity or size lemma that Lean made. -/
private def isWritten (env : Environment) (info : ConstantInfo) : Bool :=
  let parent := info.name.getPrefix
  let generated := match info.name with
    | .str _ last => (env.find? parent).any (·.isCtor) || isAuxRecursor env parent
        || ["brecOn", "ext_iff", "ofNat_ctorIdx", "congr_simp"].contains last
    | _ => true
  info matches .thmInfo _ | .axiomInfo _ && !generated && !isReservedName env info.name
    && !(privateToUserName info.name).isInternalDetail && !isAuxRecursor env info.name
    && !Linter.isDeprecated env info.name

/-- Built once, since a process has one set of imports. -/
private def byConstant (env : Environment) : IO (NameMap (Array Name)) := do
  if let some index ← importedTheorems.get then return index
  let mut index : NameMap (Array Name) := {}
  for data in env.header.moduleData do
    unless data.constNames.any (isOwn env) do continue
    for info in data.constants do
      unless isWritten env info do continue
      for name in info.type.getUsedConstants.filter (isOwn env) do
        index := index.insert (privateToUserName name) ((index.getD (privateToUserName name) #[]).push info.name)
  importedTheorems.set (some index)
  return index

/-- What the search needs to know of a theorem, if it can be named at the goal. -/
private def describe (site : Environment) (info : ConstantInfo) : MetaM (Option Json) := do
  let spelling ← spell info.name
  unless (← isProp info.type) && (← resolveGlobalName spelling.toName).any (·.1 == info.name) do
    return none
  let (left, right) := sidesOf info.type
  return some <| json% {
    name: $spelling, symbols: $(symbolsOf site info.type), subject: $(symbolsOf site left),
    rewrites: $(!right.isTrue), result: $(symbolsOf site right),
    is_grind: $((Grind.grindExt.getState site).ematch.contains (.decl info.name)
      || (← Ext.isExtTheorem info.name)),
    head: $((info.type.getForallBody.getAppFn.constName?.map (toString <| privateToUserName ·)).getD ""),
    proved: $(!(info.value? (allowOpaque := true)).any (·.hasSorry))
  }

/--
Up to `limit` theorems above the goal, from its file and its package: those that share most with
the `weights` of the goal's symbols, and bring in the fewest others.
-/
def ownTheorems : Handler := fun request => do
  let weights : Std.HashMap String Float := .ofList (← field request "weights")
  let limit ← field request "limit"
  onGoal request fun goal => do
    let site := goal.site.env
    let index ← byConstant site
    let mut names : NameSet := {}
    for (name, info) in site.constants.map₂ do
      if isWritten site info then names := names.insert name
    for (symbol, _) in weights do
      names := names.insertMany (index.getD symbol.toName #[])
    let mut ranked : Array (Float × ConstantInfo) := #[]
    for name in names do
      let some info := site.find? name | continue
      let symbols := symbolsOf site info.type
      let shared := (symbols.map (weights.getD · 0)).sum
      let foreign := symbols.countP fun symbol => !weights.contains symbol && !symbol.contains '/'
      if shared > 0 then ranked := ranked.push (shared / (shared + foreign.toFloat), info)
    let best ← ((ranked.qsort (·.1 > ·.1)).take limit).filterMapM (describe site ·.2)
    return json% { theorems: $best, held: false }

/-- Those of `names` that are theorems, described as by `ownTheorems`. -/
def namedTheorems : Handler := fun request => do
  let names : Array String ← field request "names"
  onGoal request fun goal => do
    let site := goal.site.env
    let written := (names.filterMap (site.find? ·.toName)).filter (isWritten site)
    return json% { theorems: $(← written.filterMapM (describe site ·)), held: false }

end Bridge
