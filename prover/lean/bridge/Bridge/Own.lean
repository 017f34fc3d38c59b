import Bridge.Compat
/-! Whose code a constant is. -/
open Lean

namespace Bridge

/-- Whether `name` is the user's own code: from this file, or from a module of its Lake package. -/
def isOwn (env : Environment) (name : Name) : Bool := Compat.inProject env name

/-- Whether `module` comes with Lean itself, so that neither the user nor a dependency wrote it. -/
def isToolchainModule (module : Name) : Bool := [`Init, `Std, `Lean, `Lake].contains module.getRoot

/-- Whether `name` is declared by a module that comes with Lean itself. -/
def inToolchain (env : Environment) (name : Name) : Bool :=
  (Compat.moduleOf? env name).any isToolchainModule

/-- Whether proofs about `name` go by its body: it is the user's, or part of Lean's compiler, which
has no lemmas. -/
def isUnfoldable (env : Environment) (name : Name) : Bool :=
  isOwn env name || (Compat.moduleOf? env name).any (·.getRoot == `Lean)

end Bridge
