import Bridge.Document.Layout
/-! The parts of a declaration that a repair can drop or replace. -/
open Lean Parser

namespace Bridge.Document

/-- Nodes that end in a term which could be a proof. -/
private def valued : List Name := [``Term.letIdDecl, ``Term.letPatDecl, ``Term.matchAlt,
  ``Term.structInstFieldDef, ``calcStep, ``Term.fromTerm]

private def valueOf? (stx : Syntax) : Option Syntax :=
  if stx.isOfKind ``Command.declValSimple then stx[1]
  else if stx.isOfKind ``calcFirstStep then stx[1][1]
  else if valued.contains stx.getKind then stx.getArgs.back?
  else none

private def isArm (stx : Syntax) : Bool :=
  stx.isOfKind ``Term.matchAlt || stx.isOfKind ``Tactic.inductionAlt

def isBody (stx : Syntax) : Bool :=
  [``Command.declValSimple, ``Command.declValEqns, ``Command.whereStructInst].contains stx.getKind

def outlineJson (map : FileMap) (declaration : Syntax) : Json := Id.run do
  let spans (nodes : Array Syntax) := (nodes.filterMap (·.getRange?)).map (spanJson map)
  let mut (blocks, arms, values, arguments) := (#[], #[], #[], #[])
  for stx in declaration.topDown (firstChoiceOnly := true) do
    blocks := blocks.push (spans (tacticsOf stx))
    arms := arms.push (spans (stx.getArgs.filter isArm))
    values := values ++ spans (valueOf? stx |>.filter (!·.isOfKind ``Tactic.tacticSeq)).toArray
    if stx.isOfKind ``Term.app then arguments := arguments ++ spans stx[1].getArgs
    if stx.isOfKind ``Term.anonymousCtor then arguments := arguments ++ spans stx[1].getSepArgs
  return json% {
    blocks: $(blocks.filter (!·.isEmpty)), arms: $(arms.filter (!·.isEmpty)), values: $values,
    arguments: $arguments, body: $((spans (declaration.find? isBody).toArray)[0]?) }

end Bridge.Document
