import Bridge.State
import Bridge.Own
/-! The source of the definitions that a goal depends on, and the proved lemmas about them. -/
open Lean Meta

namespace Bridge.Model

/-- The libraries that a model knows without being shown them. -/
private def isLibrary (module : Name) : Bool :=
  isToolchainModule module || [`Batteries, `Mathlib, `Aesop, `Qq, `Plausible].contains module.getRoot

private def sourceFile (module : Name) : IO (Option System.FilePath) := do
  let roots : SearchPath := (← getSrcSearchPath) ++ [⟨"."⟩]
  (roots.map (modToFilePath · module "lean")).findM? (·.pathExists)

/-- The imported modules that may be shown. Those of fetched packages only if `dependencies`. -/
private def shownModules (env : Environment) (dependencies : Bool) : IO NameSet := do
  let names ← (env.header.moduleNames.filter (!isLibrary ·)).filterM fun module =>
    return dependencies || (← sourceFile module).any (!·.components.contains ".lake")
  return names.foldl (·.insert ·) {}

/-- The project's definitions that `roots` lead to, each with its distance from them. -/
private def reach (env : Environment) (shown : NameSet) (roots : Array Name) :
    Std.HashMap Name Nat := Id.run do
  let mut depths : Std.HashMap Name Nat := {}
  let mut level := roots
  let mut depth := 0
  while !level.isEmpty do
    let mut next := #[]
    for name in level do
      let some info := env.find? name | continue
      if depths.contains name || info matches .thmInfo _ then continue
      unless (Compat.moduleOf? env name).all shown.contains do continue
      depths := depths.insert name depth
      next := next ++ info.type.getUsedConstants ++ (info.value?.map (·.getUsedConstants)).getD #[]
      if let .inductInfo type := info then next := next ++ type.ctors
    level := next
    depth := depth + 1
  return depths

/-- Files are read here, inside the sandbox, where a link in a project leads nowhere. -/
private def moduleSource (module : Name) : IO (Option FileMap) := do
  let some file ← sourceFile module | return none
  return (← IO.FS.readFile file).toFileMap

private def excerpt (file : FileMap) (range : DeclarationRange) : String :=
  (file.ofPosition range.pos).extract file.source (file.ofPosition range.endPos)

private def printed (name : Name) : MetaM String := do
  let signature := toString (← PrettyPrinter.ppSignature name).fmt
  match ← getConstInfo name with
  | .thmInfo _ => return s!"theorem {signature}"
  | .defnInfo info => lambdaTelescope info.value fun _ body =>
    return s!"def {signature} :=\n  {← ppExpr body}"
  | _ => return s!"opaque {signature}"

private structure Place where
  name : Name
  /-- The module's position among the imports; the present file comes last. -/
  order : Nat
  ranges : DeclarationRanges

private def Place.within (inner outer : Place) : Bool :=
  inner.order == outer.order && !inner.ranges.range.pos.lt outer.ranges.range.pos
    && !outer.ranges.range.endPos.lt inner.ranges.range.endPos

/-- The written declarations among `names`, in the order of the source. -/
private def places (names : Array Name) : MetaM (Array Place) := do
  let env ← getEnv
  let found ← names.filterMapM fun name => do
    let order := ((env.getModuleIdxFor? name).map (·.toNat)).getD env.header.moduleData.size
    return (← findDeclarationRangesCore? name).map (Place.mk name order)
  let key (place : Place) :=
    [place.order, place.ranges.range.pos.line, place.ranges.range.pos.column]
  let sorted := found.qsort fun a b => key a < key b || key a == key b && a.name.lt b.name
  return sorted.foldl (init := #[]) fun kept place =>
    if kept.back?.any place.within then kept else kept.push place

private def definitions (depths : Std.HashMap Name Nat) (source : FileMap) : MetaM (Array Json) := do
  let mut files : Std.HashMap Name (Option FileMap) := {}
  let mut found := #[]
  for place in ← places depths.keysArray do
    let mut file := some source
    if let some module := Compat.moduleOf? (← getEnv) place.name then
      unless files.contains module do files := files.insert module (← moduleSource module)
      file := files[module]!
    let (text, scope) ← match file with
      | none => pure (← printed place.name, Name.anonymous)
      | some lines =>
        let full := privateToUserName place.name
        let written := (excerpt lines place.ranges.selectionRange).toName
        pure (excerpt lines place.ranges.range, (full.eraseSuffix? written).getD full.getPrefix)
    let scope := if scope.isAnonymous then "" else scope.toString
    found := found.push <| json% { text: $text, scope: $scope, depth: $(depths[place.name]!) }
  return found

/-- The project's fully proved theorems that speak of those definitions, nearest first. -/
private def lemmas (depths : Std.HashMap Name Nat) (shown : NameSet) (limit : Nat) :
    MetaM (Array String) := do
  let env ← getEnv
  let mut own := env.constants.foldStage2 (fun all _ info => all.push info) #[]
  for module in env.header.moduleNames, data in env.header.moduleData do
    if shown.contains module then own := own ++ data.constants.filter (!isPrivateName ·.name)
  let related := own.filterMap fun info => do
    guard (info matches .thmInfo _)
    return (← (info.type.getUsedConstants.toList.filterMap (depths[·]?)).min?, info.name)
  let mut found := #[]
  for (_, name) in related.qsort fun a b => a.1 < b.1 || a.1 == b.1 && a.2.lt b.2 do
    if found.size == limit then break
    if (← findDeclarationRangesCore? name).isSome && !(← collectAxioms name).contains ``sorryAx then
      found := found.push (← printed name)
  return found

/-- What a model needs to see of the project to work on `goal`. `source` is the file's text. -/
def showContext : Handler := fun request => do
  let goal ← goals.find (← field request "goal")
  let source : String ← field request "source"
  let action : MetaM Json := do
    let env ← getEnv
    let types := (← getLCtx).foldl (init := #[← goal.mvar.getType]) fun all local_ =>
      if local_.isImplementationDetail then all else all.push local_.type ++ local_.value?.toArray
    let roots ← types.flatMapM fun type => return (← instantiateMVars type).getUsedConstants
    let shown ← shownModules env (fieldD request "dependencies" true)
    let depths := reach env shown roots
    let imports := (env.header.imports.map (·.module)).filter fun name =>
      isLibrary name && name != `Init
    let available (tactic : String) := (Parser.runParserCategory env `tactic tactic).isOk
    let scope := if goal.currNamespace.isAnonymous then "" else goal.currNamespace.toString
    return json% {
      definitions: $(← definitions depths source.toFileMap),
      lemmas: $(← lemmas depths shown 40),
      imports: $(imports), scope: $scope, version: $(Lean.versionStringCore), held: false,
      mathlib: $(env.header.moduleNames.any (·.getRoot == `Mathlib)),
      tactics: $(["grind", "aesop", "simp_all", "omega", "decide"].filter available) }
  match ← goal.run {} action with
  | .ok reply => return reply
  | .error error => throw (.message error)

/-- The statements of the proved theorems among `names`. With `proofs`, the whole source of those
that are the project's own. -/
def quoteTheorems : Handler := fun request => do
  let goal ← goals.find (← field request "goal")
  let source : String ← field request "source"
  let names : Array String ← field request "names"
  let proofs := fieldD request "proofs" false
  let action : MetaM (Array String) := do
    let env ← getEnv
    let shown ← shownModules env (fieldD request "dependencies" true)
    (names.map String.toName).filterMapM fun name => OptionT.run do
      let module := Compat.moduleOf? env name
      guard (env.find? name matches some (.thmInfo _))
      guard (if proofs then isOwn env name else module.all fun m => isLibrary m || shown.contains m)
      guard (!(← collectAxioms name).contains ``sorryAx)
      unless proofs do return ← printed name
      let file ← match module with
        | some module => OptionT.mk (moduleSource module : MetaM _)
        | none => pure source.toFileMap
      let ranges ← OptionT.mk (findDeclarationRangesCore? name : MetaM _)
      -- A generated theorem has the range of the definition that it is about.
      guard ((excerpt file ranges.selectionRange).toName.isSuffixOf (privateToUserName name))
      return excerpt file ranges.range
  match ← goal.run {} action with
  | .ok texts => return json% { texts: $texts, held: false }
  | .error error => throw (.message error)

end Bridge.Model
