import Bridge.Document.Frontend
/-! The source of declarations: those above a goal, and those of imported modules. -/
open Lean Parser

namespace Bridge.Premises

/-- The name that `command` declares in the namespace `space`, if `env` has it. -/
private def declared? (env : Environment) (space : Name) (command : Syntax) : Option Name := do
  let id := (← command.find? (·.isOfKind ``Command.declId))[0].getId
  let name := if (`_root_).isPrefixOf id then id.replacePrefix `_root_ .anonymous else space ++ id
  [name, mkPrivateName env name].find? env.contains

/-- The commands of the file's declarations above the goal, from the top. -/
def commandsAbove (goal : Goal) : Array (Name × Syntax) :=
  goal.site.commands.get.filterMap fun (space, command) =>
    (declared? goal.site.env space command).map (·, command)

/-- The lines of a module, or none if its source is not at hand. -/
def sourceLines (module : Name) : IO (Array String) := do
  let folders := (← getSrcSearchPath) ++ [(← findSysroot) / "src" / "lean"]
  for folder in folders do
    if let .ok lines ← (IO.FS.lines (modToFilePath folder module "lean")).toBaseIO then return lines
  return #[]

def textBetween (lines : Array String) (first last : Nat) : String :=
  "\n".intercalate (lines.extract (first - 1) last).toList

/-- Every run of characters in `text` that could be a component of a name. -/
def wordsOf (text : String) : Std.HashSet String :=
  let (words, last) := text.foldl (init := (({} : Std.HashSet String), "")) fun (words, word) c =>
    if isIdRest c then (words, word.push c)
    else if word.isEmpty then (words, word) else (words.insert word, "")
  words.insert last

end Bridge.Premises
