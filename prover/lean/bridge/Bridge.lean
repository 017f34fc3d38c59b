import Bridge.State
import Bridge.Document.Report
import Bridge.Refute.Requests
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
  ("test", Refute.testGoals),
  ("evaluate", Refute.evaluateTerms),
  ("disprove", Refute.disproveGoal),
]

end Bridge
