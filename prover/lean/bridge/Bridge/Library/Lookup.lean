import Bridge.Library.Symbols
import Bridge.Goal.Statement
/-! Which library lemmas this Lean and these imports have, and what each rewrites. -/
open Lean Meta

namespace Bridge

/-- The symbols on both sides of a lemma's conclusion, or of a definition's equation. -/
private def sides (env : Environment) (name : Name) : Option (Array String × Array String) := do
  if name.isStr && name.getString! == "eq_1" then
    return (#[toString name.getPrefix], symbolsOf env (← (← env.find? name.getPrefix).value?))
  guard !(Linter.isDeprecated env name)
  let info ← env.find? name
  if let .defnInfo info := info then return (#[toString name], symbolsOf env info.value)
  let claim := info.type.getForallBody
  let (left, right) := (claim.iff? <|> claim.eq?.map (·.2)).getD (claim, mkConst ``True)
  return (symbolsOf env left, symbolsOf env right)

def lookUpLemmas : Handler := fun request => do
  let names : Array String ← field request "names"
  let env := (← goals.find (← field request "goal")).env
  let found := names.filterMap fun name => (sides env name.toName).map (name, toJson ·)
  return json% { found: $(Json.mkObj found.toList), held: false }

end Bridge
