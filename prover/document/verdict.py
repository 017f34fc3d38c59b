"""Filling in a declaration's result from what became of it."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import replace

from prover.document import explain, splice
from prover.document.draft import HoleGoal, ProofDraft
from prover.document.gate import Candidate, Ruling
from prover.document.model import Declaration, Hole
from prover.document.names import Names, distinct_helpers
from prover.document.spelling import Spelling
from prover.refuter import Refutation
from prover.results import Result, Status
from prover.search.proof import Proof, Skeleton


def blank(declaration: Declaration) -> Result:
    return Result(
        file=declaration.file,
        line=declaration.line,
        end_line=declaration.end_line,
        hole_lines=[hole.line for hole in declaration.holes],
        declaration=declaration.name,
        key=declaration.key,
        status=Status.SKIPPED,
    )


def untried(result: Result, declaration: Declaration, needs: Iterable[str]) -> None:
    """Say why it was not searched. `needs` are the unfinished declarations that it still awaits."""
    if names := sorted(needs):
        waiting(result, declaration, f"It is about {_listed(names, 'unfinished')}.")
        result.waits_for = result.waits_for or dict.fromkeys(names, "")
    else:
        result.reason, result.unexamined = "There was no time to try it.", True


def waiting(result: Result, declaration: Declaration, reason: str) -> None:
    """Skip it for a `sorry` written elsewhere. It counts as unexamined unless that is data."""
    result.reason, result.data = reason, declaration.on_data
    result.unexamined = not declaration.on_data
    result.waits_for = dict(declaration.origins)


def above_data(result: Result, declaration: Declaration, needs: Set[str], *, found: bool) -> None:
    """Say of a searched spec that a definition below its statement has a hole for data."""
    result.data = True
    if not found or not result.rests_on:
        would_rest_on(result, declaration.origins)
        return
    names = _quoted(declaration.origins)
    result.reason = f"A proof was found, but the statement rests on the `sorry` in {names}."
    if cited := result.rests_on - needs - declaration.origins.keys():
        result.reason += f" The proof also has a `sorry` through {_quoted(cited)}."


def would_rest_on(result: Result, names: Iterable[str]) -> None:
    result.reason = f"{result.reason} A result would rest on the `sorry` in {_quoted(names)}."


def from_refutation(result: Result, found: Refutation) -> None:
    result.counterexample, result.observed = found.counterexample, found.observed
    result.failing_clause, result.disproof = found.failing_clause, found.disproof
    if found.disproof:
        result.status = Status.REFUTED


def from_ruling(result: Result, candidate: Candidate, draft: ProofDraft, names: Names) -> None:
    proofs = [*draft.filled, *(draft.proofs or [])]
    # Under their names in the file, the helpers get the same ones when the proofs are recalled.
    proofs = [names.adopt(proof) for proof in proofs]
    if candidate.ruling is Ruling.BARRED:
        result.status, result.reason = Status.OPEN, f"A proof was found, but {candidate.error}."
        return
    result.edits, result.counterexample = candidate.edits, None
    result.observed, result.failing_clause = {}, None
    if candidate.ruling is Ruling.ACCEPTED:
        result.status, result.axioms = Status.PROVED, sorted(candidate.axioms)
        result.proofs = [replace(proof, rests_on=frozenset()) for proof in proofs]
        result.remarks += candidate.remarks
    else:
        result.status = Status.OPEN
        result.reason = f"It follows only from {_listed(sorted(candidate.unproved), 'unproved')}."
        result.proofs = [replace(proof, rests_on=candidate.unproved) for proof in proofs]


def withdraw(result: Result, why: str) -> None:
    result.status, result.reason = Status.OPEN, f"A proof failed the audit: {why}."
    result.proofs, result.edits, result.axioms, result.remarks = [], [], [], []


def unsettled(
    result: Result,
    declaration: Declaration,
    draft: ProofDraft,
    names: Names,
    refusals: Sequence[str],
    seconds_left: float,
) -> None:
    """Say why it is open. If there is progress, give the skeleton and the lemmas that it lacks."""
    result.status = Status.OPEN
    is_false = any(goal.is_false for goal in draft.goals)
    found = {} if is_false else {g: _best_proof(g, is_refused=bool(refusals)) for g in draft.goals}
    result.reason = _obstacle(result, draft, refusals) or explain.unfinished(
        found, seconds=result.seconds, seconds_left=seconds_left
    )
    if not draft.view:
        return
    by_hole: dict[Hole, list[Proof | None]] = {}
    for goal, best in found.items():
        by_hole.setdefault(goal.hole, []).append(best.proof if isinstance(best, Skeleton) else best)
    written = [(h, [p for p in ps if p]) for h, ps in by_hole.items() if all(ps)]
    result.proofs = [names.adopt(proof) for _, some in written for proof in some]
    helpers = distinct_helpers(result.proofs)
    result.open_goals = [splice.statement(h.lemma) for h in helpers if h.script is None]
    # A repair's cuts are worth writing by themselves, since the file then builds.
    if written or draft.edits:
        result.edits = Spelling(declaration, draft.view, written, names, separate=True).edits


def note_false_premises(results: Sequence[Result]) -> None:
    """Say so where a proof rests on a theorem that is refuted among `results`."""
    refuted = {result.declaration for result in results if result.status is Status.REFUTED}
    for result in results:
        if false := sorted(refuted & result.rests_on):
            result.false_premises, result.edits = false, []
            result.reason = (
                f"It follows only from {_listed(false, 'false')}, as this run has shown. "
                "It may be false too."
            )


def _best_proof(goal: HoleGoal, *, is_refused: bool) -> Proof | Skeleton | None:
    if (proof := goal.proof) and not proof.rests_on and not is_refused:
        return proof
    return goal.search.partial if goal.search else None


def _obstacle(result: Result, draft: ProofDraft, refusals: Sequence[str]) -> str | None:
    if result.counterexample is not None:
        return "Testing found a likely counterexample, which Lean's kernel did not confirm."
    if false := next((goal for goal in draft.goals if goal.is_false), None):
        return _false_step(draft, false)
    if refusals:
        error = " ".join(refusals[-1].partition("\n")[0].split()).rstrip(".:")
        return f"A proof was found, but did not pass the final check ({error})."
    return None


def _false_step(draft: ProofDraft, goal: HoleGoal) -> str:
    assert goal.search and goal.search.false and draft.view
    values = (goal.search.false.counterexample or {}).items()
    when = " for " + ", ".join(f"{name} = {value}" for name, value in values) if values else ""
    own, shift = draft.view.own, draft.view.shift
    line = own.before.count("\n", 0, own.back(goal.hole.span.start - shift)) + 1
    if spare := ", ".join(f"`{name}`" for name in goal.hole.spare):
        when += f"; using the section's {spare} would change its signature"
    return f"The goal at line {line} fails when tested{when}."


def _listed(names: Sequence[str], state: str) -> str:
    verb = "is" if len(names) == 1 else "are"
    return f"{_quoted(names)}, which {verb} {state}"


def _quoted(names: Iterable[str]) -> str:
    return explain.series([f"`{name}`" for name in sorted(names)])
