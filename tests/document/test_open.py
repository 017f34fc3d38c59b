"""What is said and written of a spec that stays open. The steps are scripted."""

import pytest

from cli import show
from prover.document import explain
from prover.document.draft import HoleGoal
from prover.document.elaborate import elaborate
from prover.document.prove import prove_file
from prover.options import Options
from prover.run import Report, prove
from prover.search.attempt import Proposal
from prover.search.engine import Search
from prover.search.statements import idle_hypotheses, is_readable, with_plain_names
from tests.document.checks import by_name, lean
from tests.search.scripted import using

OPERATIONS = """\
opaque cost : Nat → Nat
def Any : Prop := True
inductive Op | read | write | close | grant (n : Nat)
def price : Op → Nat | .grant n => cost n | _ => 0
"""


class Steps:
    """Makes its proposals at the root, and tries `closer` on every goal below."""

    name, version, concurrency = "scripted", None, 1

    def __init__(self, *steps, closer="simp [price]"):
        self.steps = [
            Proposal(script=step, closes=False, safe=True) if isinstance(step, str) else step
            for step in steps
        ]
        self.closer = Proposal(script=closer)

    async def rounds(self, node, tree):
        yield 0
        for proposal in self.steps if node is tree.root else [self.closer]:
            await tree.propose(node, proposal, policy=self)
        yield 5  # So that one case that fails does not end the work on the others.


class Nested(Steps):
    """Also divides each case that `closer` leaves open."""

    async def rounds(self, node, tree):
        async for cost in super().rounds(node, tree):
            yield cost
        if node is not tree.root:
            step = Proposal(script="apply And.intro", closes=False, safe=True)
            await tree.propose(node, step, policy=self)


async def attempt(source, policy, **options):
    return await prove_file(
        source, Options(builtin=False, policies=[policy], partial=True, **options)
    )


async def test_the_cases_that_are_done_come_first(lean_file):
    claim = "(op : Op) (k : Nat) (other : k < 5) (any : Any) : price op ≤ 9"
    report = await attempt(
        lean_file(f"{OPERATIONS}theorem t {claim} := sorry\n"), Steps("cases op")
    )
    [result] = report.results
    assert result.reason.startswith("3 of 4 cases are proved; `grant` is left.")
    assert result.open_goals == ["theorem t_grant (n : Nat) : price (Op.grant n) ≤ 9 := by sorry"]
    assert result.partial and "error" not in lean(report.after)


@pytest.mark.parametrize(
    "step",
    [
        "intro n",
        "intro n\ninduction n",
        using("exact fun n => again n 0", again="(n m : Nat) : n - m ≤ n * n"),
    ],
)
async def test_a_goal_that_is_no_easier_is_neither_shown_nor_written(lean_file, step):
    text = "theorem t : ∀ n : Nat, n ≤ n * n := sorry\n"
    report = await attempt(lean_file(text), Steps(step, closer="decide"))
    [result] = report.results
    assert any(attempt.valid for attempt in result.attempts)
    assert (result.open_goals, result.edits, report.after) == ([], [], text)
    done, outlook = result.reason.split("\n")
    assert done.startswith("No proof was found") and "It passed" in done
    assert "a longer budget will not help" in outlook


async def test_unrolling_a_recursion_is_no_progress(lean_file):
    class Unrolling(Steps):
        async def rounds(self, node, tree):
            yield 0
            await tree.propose(node, self.closer, policy=self)
            if len(list(node.lineage())) < 4:
                await tree.propose(node, self.steps[0], policy=self)
            yield 5

    text = "theorem t (n : Nat) : n ≤ n * n := sorry\n"
    report = await attempt(lean_file(text), Unrolling("cases ‹Nat›", closer="decide"))
    assert sum(attempt.valid for attempt in report.results[0].attempts) == 6
    assert report.after == text


async def test_a_case_that_does_not_read_well_stays_in_its_place(lean_file, capsys):
    long = " ∧ ".join(f"price op ≤ {1_000_000 + n}" for n in range(20))
    source = lean_file(f"{OPERATIONS}theorem t (op : Op) : {long} := by\n  sorry\n")
    report = await attempt(source, Steps("cases op"))
    assert report.results[0].open_goals == []
    assert "| grant => sorry" in report.after and "error" not in lean(report.after)
    show.as_text(Report(files=[report]), wrote=False)
    assert "The proof so far:" in capsys.readouterr().out


async def test_cases_with_one_claim_are_one_lemma(lean_file):
    text = """\
theorem t (n : Nat) : (n = 3 → n ≤ n * n) ∧ (n ≠ 3 → n ≤ n * n) ∧ 1 < 2 ∧ 2 < 3 ∧ 3 < 4 := sorry
"""
    step = "refine ⟨fun h => ?_, fun h => ?_, ?_, ?_, ?_⟩"
    report = await attempt(lean_file(text), Steps(step, closer="decide"))
    [result] = report.results
    assert result.open_goals == ["theorem t_part_1 (n : Nat) : n ≤ n * n := by sorry"]
    assert result.partial and "error" not in lean(report.after)


async def test_several_goals_of_one_case_are_not_called_one(lean_file):
    text = f"{OPERATIONS}theorem t (op : Op) : price op ≤ 9 ∧ price op ≠ 7 := sorry\n"
    report = await attempt(lean_file(text), Nested("cases op", closer="decide"))
    assert "3 of 5 cases are proved; the rest are within `grant`." in report.results[0].reason


async def test_a_hypothesis_that_a_case_needs_is_kept(lean_file):
    text = """\
theorem t (n : Nat) : (n = 3 → n < n * n) ∧ (4 < n → n < n * n) ∧ 1 < 2 ∧ 2 < 3 ∧ 3 < 4 := sorry
"""
    step = "refine ⟨fun h => ?_, fun h => ?_, ?_, ?_, ?_⟩"
    [result] = (await attempt(lean_file(text), Steps(step, closer="decide"))).results
    assert ["(h : " in lemma for lemma in result.open_goals] == [True, True]


@pytest.mark.parametrize(
    ("attempts", "outlook"), [(3, "It had more to try"), (100, "It had stopped gaining")]
)
async def test_a_long_search_that_gains_nothing_says_so(session, lean_file, attempts, outlook):
    text = "theorem t (n : Nat) : n ≤ n * n := sorry\n"
    [hole] = (await elaborate(session, lean_file(text), text)).declarations[0].holes
    search = Search(session, hole.goal, policies=[Steps(*["fail"] * attempts)])
    await search.run(60)
    search.exhausted = False
    said = explain.unfinished({HoleGoal(hole, hole.goal, search): None}, seconds=60, seconds_left=0)
    assert outlook in said


async def test_an_induction_that_gets_stuck_is_named(lean_file):
    text = "theorem t (n : Nat) : n ≤ n * n := sorry\n"
    [result] = (await attempt(lean_file(text), Steps("induction n", closer="decide"))).results
    assert "`induction n` gets stuck at `succ`." in result.reason


async def test_the_functions_that_have_no_lemma_are_named(lean_file):
    text = """\
opaque hidden : Nat → Nat
def steps : Nat → Nat | 0 => 0 | n + 1 => hidden (steps n)
def count : Nat → Nat | 0 => 0 | n + 1 => count n + 1
theorem count_eq (n : Nat) : count n = n := by induction n <;> simp_all [count]
theorem t (n : Nat) : steps (steps n) + steps (n / 2) + steps (n / 3) ≤ count n + n * n := sorry
"""
    [result] = (await prove_file(lean_file(text), Options(budget=2, decompose=False))).results
    assert "It tried no lemma about `steps`." in result.reason


async def test_the_holes_that_are_done_come_first(lean_file):
    text = "theorem t : price .read = 0 ∧ cost 0 = 0 := by\n  constructor\n  · sorry\n  · sorry\n"
    report = await attempt(lean_file(OPERATIONS + text), Steps(Proposal(script="rfl")))
    assert report.results[0].reason.startswith("1 of 2 holes is proved; line 8 is left.")
    assert report.after.endswith("  · rfl\n  · sorry\n")


@pytest.mark.parametrize("partial", [True, False])
async def test_a_missing_arm_is_added_so_that_the_file_builds(lean_file, partial):
    arms = "".join(f"  | {name} => decide\n" for name in ("read", "write", "close"))
    text = f"{OPERATIONS}theorem t (op : Op) : price op ≤ 9 := by\n  cases op with\n{arms}"
    options = Options(builtin=False, policies=[Steps()], repair=True, partial=partial)
    report = await prove_file(lean_file(text), options)
    assert report.after == (text + "  | grant => sorry\n" if partial else text)
    assert report.errors and report.standing == ([] if partial else report.errors)


async def test_an_error_that_was_mended_is_not_reported(lean_file, capsys):
    text = "theorem t (n : Nat) : n ≤ n + 1 := gone n\ndef broken : Nat := missing\n"
    report = await prove_file(lean_file(text), Options(repair=True))
    [standing] = show.document(Report(files=[report]))["compile_errors"]
    assert "missing" in standing
    show.troubles(Report(files=[report]))
    assert "gone" not in capsys.readouterr().err


async def test_a_proof_from_a_refuted_theorem_says_so(lean_file):
    text = """\
opaque secret : Nat
theorem small (n : Nat) : n < 5 := sorry
theorem t : secret < 5 := by
  have := small secret
  sorry
"""
    [report] = (await prove([lean_file(text).path], Options(budget=5))).files
    result = by_name(report)["t"]
    assert result.reason.startswith("It follows only from `small`, which is false")
    assert (result.false_premises, result.edits) == (["small"], [])


def test_hypotheses_of_no_use():
    goal = "x y z : Nat\nh : x <\n  y\nk : 0 < z\nagain : x < y\nt : True\nf0 : f 0 = 1\n⊢ f x = 1"
    assert set(idle_hypotheses(goal)) - {"y", "z"} == {"k", "again", "t"}
    assert idle_hypotheses("z : Nat\nk : z < 0\n⊢ False") == []


def test_names_that_lean_made_up():
    made = "[inst : Inhabited α] [inst_1 : C α] (x : α) : ∀ (x_1 : α), inst_1.1 x_1 = x"
    plain = "[Inhabited α] [inst_1 : C α] (x : α) : ∀ (y : α), inst_1.1 y = x"
    assert with_plain_names(made) == plain


@pytest.mark.parametrize("text", ["", ": @Eq Nat a b", ": f.match_1 x", ": a ∧\n" * 12, ": g ⋯"])
def test_what_does_not_read_well(text):
    assert not is_readable(text)
