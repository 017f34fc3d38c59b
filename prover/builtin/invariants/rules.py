"""Induction over a `for` or a `while` loop, for which Lean's library has no rule."""

from prover.search.proof import Helper, Lemma

FOR = Helper(
    Lemma(
        "for_invariant",
        """{α : Type _} {β : Type _} {xs : List α} {init r : β} {goal : Prop}
    {body : α → β → Id (ForInStep β)} (run : (forIn xs init body).run = r)
    (inv : Nat → β → Prop) (start : inv 0 init)
    (next : ∀ k (_ : k < xs.length) s, inv k s →
      ∀ t, ((body xs[k] s).run = .yield t → inv (k + 1) t) ∧
        ((body xs[k] s).run = .done t → t = r → goal))
    (finish : inv xs.length r → goal) : goal""",
    ),
    """induction xs generalizing init inv with
| nil => simp_all
| cons x xs ih =>
  have step := next 0 (by simp) init start
  simp only [List.forIn_cons, Id.run_bind] at run
  split at run
  next t h => exact (step t).2 h run
  next t h =>
    exact ih run (inv <| · + 1) ((step t).1 h) (fun k hk => next (k + 1) (by simpa)) finish""",
)

WHILE = Helper(
    Lemma(
        "while_invariant",
        """{β : Type _} {body : Unit → β → Id (ForInStep β)} {init r : β}
    {goal : Prop} (run : (forIn Lean.Loop.mk init body).run = r)
    (inv : β → Prop) (measure : β → Nat) (start : inv init)
    (next : ∀ s, inv s → ∀ t, ((body () s).run = .yield t → inv t ∧ measure t < measure s) ∧
      ((body () s).run = .done t → t = r → goal)) : goal""",
    ),
    """induction h : measure init using Nat.strongRecOn generalizing init with
| ind n ih =>
  rw [show forIn _ init body = _ from Lean.Loop.forIn_eq_of_monadTail, Id.run_bind] at run
  split at run
  next t ht => exact (next init start t).2 ht run
  next t ht =>
    have ⟨kept, smaller⟩ := (next init start t).1 ht
    exact ih _ (h ▸ smaller) run kept rfl""",
)
