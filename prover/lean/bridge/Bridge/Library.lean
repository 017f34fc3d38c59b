import Bridge.Requests
import Bridge.Library.Theorems
import Bridge.Library.Uses
/-! Finding lemmas in the imported libraries. -/

namespace Bridge

initialize register [
  ("lookup", lookUpLemmas),
  ("theorems", ownTheorems),
  ("named_theorems", namedTheorems),
  ("uses", findUses),
]

end Bridge
