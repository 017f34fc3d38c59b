import Bridge.State
import Bridge.Document.Audit
import Bridge.Document.Report
import Bridge.Refute.Requests
import Bridge.Goal.Tactic
import Bridge.Shape.Describe
import Bridge.Library.Relevance
import Bridge.Model.Context
import Bridge.Model.Draft
/-! The requests that the bridge answers. -/
open Lean

namespace Bridge

def forget : Handler := fun request => do
  let ids : Array String ← field request "ids"
  for drop in ← forgetters.get do drop (.ofArray ids)
  return json% {}

def handlers : List (String × Handler) := [
  ("forget", forget),
  ("audit", Document.auditHandler),
  ("elaborate", Document.elaborateHandler),
  ("test", Refute.testGoals),
  ("evaluate", Refute.evaluateTerms),
  ("disprove", Refute.disproveGoal),
  ("adopt", adoptGoal), ("lemma", stateLemma), ("claim", stateClaim), ("show", showGoal),
  ("print", printTerms), ("run", runTactics), ("probe", probeTactics),
  ("describe", describeGoal), ("body", describeCall),
  ("lookup", lookUpLemmas), ("relevant", relevantLemmas),
  ("context", Model.showContext), ("read", Model.readReply), ("draft", Model.runDraft),
]

end Bridge
