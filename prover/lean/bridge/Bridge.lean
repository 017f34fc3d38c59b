import Bridge.State
import Bridge.Document.Report
/-! The requests that the bridge answers. -/
open Lean

namespace Bridge

def forget : Handler := fun request => do
  let ids : Array String ← field request "ids"
  for drop in ← forgetters.get do drop (.ofArray ids)
  return json% {}

def handlers : List (String × Handler) := [
  ("forget", forget),
  ("elaborate", Document.elaborateHandler),
]

end Bridge
