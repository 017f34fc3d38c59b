import Bridge.Refute.Input.Shrink
import Bridge.Refute.Explain
/-! Tests a goal on inputs that meet its hypotheses. -/
open Lean Meta

namespace Bridge.Refute

structure Config where
  trials : Nat := 1000
  milliseconds : Nat := 250
  /-- Whether to shrink and explain what is found. -/
  shrink : Bool := true
  seed : Nat := 0
  deriving FromJson

structure Counts where
  /-- Distinct inputs that met the hypotheses and on which the conclusion held. -/
  passed : Nat := 0
  /-- Those of them that are large enough to mean something. -/
  nontrivial : Nat := 0
  unknown : Nat := 0
  rejected : Nat := 0
  deriving ToJson

structure Outcome where
  counts : Counts := {}
  counterexample : Option Input := none
  /-- False if the counterexample rests on a sampled quantifier or on `partial` code. -/
  exact : Bool := false
  /-- An input on which the conclusion failed only for want of a witness. -/
  suspect : Option Input := none

/-- Whether a list or tree has two parts or more. Where there is none, whether a number exceeds
1. -/
private def isNontrivial (statement : Statement) (input : Input) : Bool :=
  let parts := (statement.variables.toList.map (·.shape.stored.form)).zip input
  let compound := parts.filter fun (form, _) => match form with
    | .list .. | .string => true
    | .data _ variants _ => variants.any (!·.fields.isEmpty)
    | _ => false
  let numbers := parts.filter fun (form, _) => (form matches .nat | .int)
  if compound.isEmpty then numbers.isEmpty || numbers.any (·.2.int.natAbs > 1)
  else compound.any (·.2.spend 3 == 0)

def search (statement : Statement) (config : Config) : MetaM Outcome := do
  let deadline := (← IO.monoMsNow) + config.milliseconds
  let conclusion ← statement.translate statement.conclusion
  let supply ← Supply.new statement config.seed (config.trials / 4)
  let hypotheses := supply.hypotheses
  StateRefT'.run' (s := supply) do
    let mut counts : Counts := {}
    let mut suspect := none
    while counts.passed < config.trials && counts.unknown < 64 + counts.passed do
      let some (input, met) ← nextInput deadline | break
      let truth ← if met.leansYes then conclusion.truth input else pure .unknown
      if truth.leansYes then
        counts := { counts with
          passed := counts.passed + 1
          nontrivial := counts.nontrivial + (isNontrivial statement input).toNat }
      else if truth == .no then
        let fails (input : Input) : MetaM Bool := do
          return (← meets hypotheses input).1.and met == met && (← conclusion.truth input) == .no
        let input ←
          if config.shrink then shrink input ((← IO.monoMsNow) + 1000) fails else pure input
        let exact := met == .yes && !statement.mentions.usesPartial
        counts := { counts with rejected := (← get).rejected }
        return { counts, counterexample := input, exact }
      else
        counts := { counts with unknown := counts.unknown + 1 }
        if truth == .likelyNo then suspect := suspect <|> some input else retreat
    return { counts := { counts with rejected := (← get).rejected }, suspect }

/-- An outcome in words. -/
structure Trial where
  counts : Counts := {}
  counterexample : Option (Array (String × String)) := none
  exact : Bool := false
  suspect : Option (Array (String × String)) := none
  explanation : Explanation := {}
  deriving ToJson

def test (goal : MVarId) (config : Config := {}) : MetaM Trial :=
  withStatement goal {} fun statement => do
    unless ← isProp statement.conclusion do throwError "the goal is not a proposition"
    let { counts, counterexample, exact, suspect } ← search statement config
    let explanation ← (counterexample.filter fun _ => config.shrink).mapM (explain statement)
    return {
      counts, exact, explanation := explanation.getD {}
      counterexample := counterexample.map statement.display, suspect :=
        suspect.map statement.display }

end Bridge.Refute
