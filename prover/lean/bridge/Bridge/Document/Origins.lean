import Bridge.Document.Meaning
/-! Where the `sorry`s that a term rests on were written, and whether they stand for data. -/
open Lean

namespace Bridge.Document

structure Origins where
  /-- The declarations in which they were written, each with its module. -/
  modules : NameMap Name := {}
  /-- One of them stands for a value rather than a proof. -/
  data : Bool := false
  seen : NameSet := {}

private def Origins.add (origins : Origins) (env : Environment) (name : Name) : Origins :=
  let module := (Compat.moduleOf? env name).getD env.mainModule
  { origins with modules := origins.modules.insert (userName name) module }

/-- The outermost declaration at a place in the source. -/
private def declarationAt? (env : Environment) (place : DeclarationLocation) : Option Name :=
  let names := match env.getModuleIdx? place.module with
    | some index => env.header.moduleData[index.toNat]!.constNames
    | none => env.constants.foldStage2 (fun names name _ => names.push name) #[]
  let around := names.filter fun name => (Compat.declarationRanges? env name).any fun found =>
    !place.range.pos.lt found.range.pos && place.range.pos.lt found.range.endPos
  around.getMax? fun a b => (userName a).getNumParts > (userName b).getNumParts

/--
Notes the `sorry`s in `e`, a part of `holder`. Lean copies the bodies of coercions and default
arguments to where they are used, so a `sorry` belongs to the declaration that its label names.
-/
def noteSorries (env : Environment) (holder : Name) (e : Expr) : StateRefT Origins IO Unit :=
  e.forEach fun e => do
    let .const ``sorryAx [level] := e.getAppFn | return
    if e.getAppNumArgs == 2 && e.appArg!.isConstOf ``Bool.false && !level.isAlwaysZero then
      modify ({ · with data := true })
    if e.getAppNumArgs == 3 then
      let place := (Meta.isLabeledSorry? e).bind (·.module?)
      modify (·.add env ((place.bind (declarationAt? env)).getD holder))

/-- Notes the `sorry`s of the constants below `e`. `sorried` says which constants have any. -/
partial def noteBelow (env : Environment) (sorried : Name → IO Bool) (e : Expr) :
    StateRefT Origins IO Unit :=
  e.getUsedConstants.forM visit
where visit (name : Name) : StateRefT Origins IO Unit := do
  if name == ``sorryAx || (← get).seen.contains name then return
  modify fun found => { found with seen := found.seen.insert name }
  let some info := env.find? name | return
  unless ← sorried name do return
  -- A module shows what it does not expose as an axiom.
  if info matches .axiomInfo _ then modify (·.add env name)
  (#[info.type] ++ (info.value? true).toArray).forM (noteSorries env name)
  info.getUsedConstantsAsSet.toArray.forM visit

end Bridge.Document
