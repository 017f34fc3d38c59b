import Lean
/-! Where declarations and holes stand in a command's syntax. -/
open Lean Parser

namespace Bridge.Document

/-- The declarations of a command: itself, or what `mutual`, `... in` or `#guard_msgs` wraps. -/
partial def declarationsOf (stx : Syntax) : Array Syntax :=
  if stx.isOfKind ``Command.mutual then stx[1].getArgs.flatMap declarationsOf
  else if stx.isOfKind ``Command.in || stx.isOfKind ``guardMsgsCmd then
    declarationsOf stx[stx.getNumArgs - 1]
  else #[stx]

/-- The nodes of `stx` that cover `range`, innermost first, without the anonymous ones. -/
partial def covering (stx : Syntax) (range : Syntax.Range) (outer : List Syntax := []) :
    List Syntax :=
  let path := if stx.isOfKind nullKind || !stx matches .node .. then outer else stx :: outer
  match stx.getArgs.find? (·.getRange?.any (·.includes range)) with
  | some child => covering child range path
  | none => path

/-- The tactics of a sequence; none for any other node. -/
def tacticsOf (stx : Syntax) : Array Syntax :=
  if stx.isOfKind ``Tactic.tacticSeq1Indented then stx[0].getSepArgs
  else if stx.isOfKind ``Tactic.tacticSeqBracketed then stx[1].getSepArgs
  else #[]

/-- Positions are sent as line and column, which CRLF and the encoding do not shift. -/
def positionJson (position : Position) : Json := toJson #[position.line, position.column]

def spanJson (map : FileMap) (range : Syntax.Range) : Json :=
  toJson (#[range.start, range.stop].map (positionJson ∘ map.toPosition))

/-- Nodes whose column ends a block that starts inside them. -/
private def anchors : List Name := [``Term.matchAlt, ``Tactic.inductionAlt, ``Term.structInstField,
  ``Term.have, ``Term.let, ``Term.suffices, ``Term.letRecDecl, ``Term.doSeqItem, ``calcStep,
  ``calcFirstStep, ``Termination.decreasingBy]

/-- Terms in which a `by` block needs no parentheses. -/
private def delimited : List Name := [``Command.declValSimple, ``Term.matchAlt, ``Term.basicFun,
  ``Term.anonymousCtor, ``Term.paren, ``Term.letIdDecl, ``Term.letPatDecl, ``Term.have, ``Term.let,
  ``Term.suffices, ``Term.structInstFieldDef, ``Term.namedArgument, ``calcStep, ``calcFirstStep,
  ``Term.fromTerm, ``Term.tuple, ``Tactic.obtain, ``«term_<|_»]

/-- What decides how a proof is written in place of `hole`. -/
def layoutJson (map : FileMap) (declaration hole : Syntax) : Json :=
  let range := hole.getRange?.getD default
  let path := (covering declaration range).dropWhile (!·.isOfKind hole.getKind)
  let parent := path[1]?.getD .missing
  let anchor := (path.zip path.tail).tail.find? fun (node, parent) =>
    anchors.contains node.getKind || !(tacticsOf parent).isEmpty
  let start := (anchor.elim declaration (·.1)).getPos?.getD 0
  json% {
    span: $(spanJson map range),
    bare: $(delimited.contains parent.getKind || !(tacticsOf parent).isEmpty),
    alone: $((tacticsOf parent).size == 1),
    anchor: $(positionJson (map.toPosition start)) }

end Bridge.Document
