import Bridge.Document.Layout
/-! Checks that the text written into a file is nothing but proofs and private theorems. -/
open Lean Parser

namespace Bridge.Document

/-- Words that run a metaprogram, or change how the rest is elaborated. -/
private def forbidden : List String :=
  ["set_option", "run_tac", "run_conv", "by_elab", "eval%", "include_str", "unsafe", "@["]

private partial def tokens (stx : Syntax) (found : Array Syntax := #[]) : Array Syntax :=
  match stx with
  | .node _ kind args =>
    let args := if kind == choiceKind then args.take 1 else args
    args.foldl (fun found arg => tokens arg found) found
  | _ => if stx.getPos?.isSome then found.push stx else found

private partial def isHelper (stx : Syntax) : Bool :=
  if stx.isOfKind ``Command.in then
    (stx[0].isOfKind ``Command.omit || stx[0].isOfKind ``Command.set_option) && isHelper stx[2]
  else
    stx[1].isOfKind ``Command.theorem && (tokens stx[0]).map (·.getAtomVal) == #["private"]

/-- Where the `written` ranges of a file, which have no white space at their ends, go too far. -/
def trespasses (commands : Array Syntax) (written : Array Syntax.Range) :
    Array (Syntax.Range × String) := Id.run do
  let mut found := #[]
  let mut ends : Std.HashSet Nat := {}
  for command in commands do
    let some whole := command.getRange? | continue
    let written := written.filter fun range => range.start < whole.stop && whole.start < range.stop
    if written.isEmpty then continue
    if let some range := written.find? (·.contains whole.start) then
      unless isHelper command && range.includes whole do
        found := found.push (whole, "only private theorems may be added to a file")
    let tokens := tokens command
    for token in tokens, index in [0:tokens.size] do
      let some range := token.getRange? | continue
      ends := ends.insert range.stop.byteIdx
      let word := token.getAtomVal
      let quietsMvcgen :=
        word == "set_option" && tokens[index + 1]?.any (·.getId == `mvcgen.warning)
      if forbidden.contains word && !quietsMvcgen && written.any (·.contains range.start) then
        found := found.push (range, s!"a proof may not use `{word}`")
  -- A comment or string left open would swallow the author's text after it.
  for range in written do
    unless ends.contains range.stop.byteIdx do
      found := found.push (range, "a proof may not end inside a comment or a string")
  return found

end Bridge.Document
