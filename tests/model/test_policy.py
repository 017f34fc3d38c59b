"""Whole searches, with a scripted server and real Lean."""

import itertools

import pytest

from prover.builtin.policy import Builtin
from prover.search.attempt import Proposal
from prover.search.engine import Search
from tests.fake_vllm import FakeVllm, edit
from tests.model.specs import DEFINITIONS, LISTS, LISTS_PROOF, SQUARE, SQUARE_PROOF

HARD = DEFINITIONS + (
    "theorem spec (xs : List Nat) :\n"
    "    rev (rev xs) = xs ∧\n"
    "    ∃ k, k * k = 1369 * xs.length ^ 2 + 74 * xs.length + 1 := by\n  sorry\n"
)
REV_APP = "rev_app (a b : List Nat) : rev (app a b) = app (rev b) (rev a)"
FALSE_REV_APP = "rev_app (a b : List Nat) : rev (app a b) = app (rev a) (rev b)"
ROOT = "refine ⟨?_, square _⟩\n  induction xs <;> simp [rev, app, rev_app, *]"
SQUARE_LEMMA = "square (n : Nat) : ∃ k, k * k = 1369 * n ^ 2 + 74 * n + 1"
APP_NIL = "app_nil (a : List Nat) : app a [] = a"
APP_ASSOC = "app_assoc (a b c : List Nat) : app (app a b) c = app a (app b c)"


def prover_of_hard():
    """States a false lemma first, and gets a witness wrong until it is shown the error."""
    tries = itertools.count()

    def reply(call):
        name, signature = call.theorem
        if call.mode == "decompose" and name == "goal_0":
            if next(tries) == 0:
                script = "have := rev_app [1] [2]\n  simp [rev, app] at this"
                return call.split(script, FALSE_REV_APP)
            return call.split(ROOT, REV_APP, SQUARE_LEMMA)
        if call.mode == "decompose" and "rev (app" in signature:
            script = "induction a <;> simp [rev, app, app_nil, app_assoc, *]"
            return call.split(script, APP_NIL, APP_ASSOC)
        if name == "square" and call.mode == "prove":
            return edit("  sorry", "  refine ⟨37 * m + 1, ?_⟩\n  grind")
        if name == "square" and "Unknown identifier `m`" in call.prompt:
            return edit("  refine ⟨37 * m + 1, ?_⟩", "  refine ⟨37 * n + 1, ?_⟩")
        return "I cannot."

    return reply


async def test_two_levels_after_a_false_lemma_and_a_broken_proof(search, vllm, session, goal_of):
    builtin = Builtin(decompose=False)
    alone = Search(session, await goal_of(HARD), policies=[builtin], source=HARD)
    await alone.run(5)
    await alone.close()
    assert alone.proof is None

    vllm.reply = prover_of_hard()
    found = await search(HARD, first=[builtin], decompose_rounds=12, complete_rounds=2)
    assert {"square", "app_nil", "app_assoc"} < {h.lemma.name for h in found.proof.helpers}
    attempts = [attempt for attempt in found.attempts if attempt.policy == "model"]
    assert "`rev_app` is false for" in next(a for a in attempts if a.lemmas).error
    assert len({attempt.goal for attempt in attempts if attempt.valid and attempt.lemmas}) == 2
    mended = next(a for a in attempts if a.valid and "37 * n + 1" in a.script)
    assert "Unknown identifier `m`" in mended.prompt
    assert len(attempts) >= len(vllm.calls) and all(a.prompt and a.version for a in attempts)
    assert found.notes == []


async def test_the_built_in_policy_goes_first_and_the_model_hears_of_its_proofs(search, vllm):
    easy = "easy (n : Nat) : n + n = 2 * n"
    hard = "hard (n : Nat) : ∃ k, 1369 * n ^ 2 + 74 * n + 1 = k * k"
    script = "have := easy n\n  exact (hard n).imp fun _ => Eq.symm"

    def reply(call):
        if call.mode == "decompose":
            return call.split(script, easy, hard)
        told = f"free to use:\ntheorem {easy}\n" in call.prompt and call.theorem[0] == "hard"
        return edit("  sorry", f"  {SQUARE_PROOF}") if told else "No."

    vllm.reply, vllm.delay = reply, 0.2
    found = await search(SQUARE, first=[Builtin(decompose=False)], fixes=0, complete_rounds=999)
    assert {helper.lemma.name for helper in found.proof.helpers} == {"easy", "hard"}
    assert next(a.policy for a in found.attempts if "n + n" in a.goal) == "builtin"
    assert "easy" not in {call.theorem[0] for call in vllm.calls}


async def test_a_round_gives_up_what_it_cannot_fix_and_the_next_goes_on(search, vllm):
    def reply(call):
        if call.mode == "give_up":
            return edit("  | cons x xs ih => exact nonsense", "  | cons x xs ih => sorry")
        if call.mode == "prove" and "ih : app xs [] = xs" in call.prompt:
            return edit("  | cons x xs ih => sorry", "  | cons x xs ih => simp [app, ih]")
        arms = "  induction xs with\n  | nil => rfl\n  | cons x xs ih => exact nonsense"
        return edit("  sorry", arms) if call.mode == "prove" else "No idea."

    vllm.reply = reply
    found = await search(decompose_rounds=0, complete_rounds=2, fixes=1)
    assert [call.mode for call in vllm.calls] == ["prove", "fix", "give_up", "prove"]
    assert found.proof


async def test_a_proof_given_with_a_lemma_saves_a_call(search, vllm):
    lemma = f"lemma both (xs : List Nat) : app xs [] = xs ∧ True := by {LISTS_PROOF}\n"
    vllm.reply = lambda call: call.split("exact (both xs).1").replace("theorem", lemma + "theorem")
    found = await search()
    assert found.proof and "both" not in {call.theorem[0] for call in vllm.calls}


async def test_sampling_tops_up_and_stops_at_the_first_success(search, vllm):
    scripts = iter(["rfl", LISTS_PROOF, "simp", "omega"])
    vllm.reply, vllm.max_choices = lambda call: call.split(next(scripts)), 3
    found = await search(samples=4)
    assert [call.body.get("n", 1) for call in vllm.calls] == [4, 1]
    assert [attempt.valid for attempt in found.attempts] == [False, True, False, False]
    assert "no more need" in found.attempts[-1].error and found.attempts[-1].reply


async def test_passes_run_side_by_side_until_one_succeeds(search, vllm):
    replies = iter(["No.", "No.", edit("  sorry", f"  {LISTS_PROOF}")])
    vllm.reply, vllm.delay = lambda call: next(replies, "No."), 0.3
    found = await search(passes=3, decompose_rounds=0, complete_rounds=9)
    assert found.proof and vllm.busiest >= 3 and len(vllm.calls) <= 8


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
async def test_a_reply_is_read_from_the_reasoning_field(field, search, vllm):
    vllm.reply = lambda call: {"content": None, field: call.split(LISTS_PROOF)}
    assert (await search()).proof


@pytest.mark.parametrize("budget", ["goal_tokens", "job_tokens"])
async def test_a_token_budget_ends_the_asking(budget, search, vllm):
    found = await search(decompose_rounds=99, complete_rounds=99, **{budget: 2000})
    assert found.exhausted and 2 <= len(vllm.calls) <= 5
    assert max(call.body["max_tokens"] for call in vllm.calls) <= 2000
    assert bool(found.notes) == (budget == "job_tokens")


async def test_a_prompt_that_the_server_finds_too_long_is_cut(search, vllm):
    padding = "".join(f"/-- {'x' * 900} -/\ndef f{n + 1} := f{n}\n" for n in range(9))
    vllm.window, vllm.listed_window = 2500, 6000
    vllm.reply = lambda call: call.split("rfl")
    found = await search(f"def f0 := 0\n{padding}theorem t : f9 = 0 := sorry", decompose_tokens=99)
    assert found.proof and len(vllm.calls) > 1
    assert "def f9" in vllm.calls[-1].prompt and "def f1 " not in vllm.calls[-1].prompt


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (400, "answered 400"),
        (401, "LEMMABOT_MODEL_API_KEY"),
        (429, "answered 429"),
        (500, "answered 500"),
        ("hang", "did not answer in time"),
        ("drop", "connection"),
        ("html", "not that of an OpenAI-compatible"),
    ],
)
async def test_a_failing_server_is_reported(fault, cause, search, vllm):
    vllm.faults.extend([fault] * 9)
    found = await search(retries=1, timeout=2 if fault == "hang" else 60)
    [note], [attempt] = found.notes, found.attempts
    assert note.startswith("The model was unavailable") and cause in note
    assert attempt.prompt and attempt.reply is None and cause in attempt.error
    assert found.exhausted and len(vllm.calls) <= 2


@pytest.mark.parametrize("fault", [429, 500, "drop"])
async def test_a_passing_failure_is_retried(fault, search, vllm):
    vllm.faults.append(fault)
    vllm.reply = lambda call: call.split(SQUARE_PROOF)
    found = await search(SQUARE)
    assert found.proof and found.notes == []


async def test_a_hang_that_outlasts_the_budget_is_reported(search, vllm):
    vllm.faults.append("hang")
    found = await search(seconds=2)
    assert found.notes == ["The model was unavailable: no reply came within the time budget."]
    assert "before the reply came" in found.attempts[0].error


async def test_code_and_keys_go_nowhere_else(search, vllm, monkeypatch):
    with FakeVllm() as other:
        monkeypatch.setenv("OPENAI_API_KEY", "for-another-service")
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        await search(LISTS)
        assert "for-another-service" not in str(vllm.calls[0].headers)
        vllm.redirect = other.url
        found = await search(LISTS, name="any", window=9999)
        assert "307" in found.notes[0] and other.calls == []


async def test_the_model_hears_why_it_was_refused(search, vllm):
    def reply(call):
        if "`native_decide` is not allowed" in call.prompt and call.mode == "prove":
            return edit("  sorry", f"  {LISTS_PROOF}")
        return edit("  sorry", "  native_decide") if call.mode == "prove" else "No code."

    vllm.reply = reply
    found = await search(decompose_rounds=2, complete_rounds=2, fixes=0)
    assert [call.mode for call in vllm.calls] == ["decompose", "prove"] * 2 and found.proof
    first, _, second, _ = (call.prompt for call in vllm.calls)
    assert "holds no theorem" in second and "turned down" not in first
    assert "`native_decide` is not" not in second


async def test_the_model_hears_of_counterexamples_on_every_goal(search, vllm):
    false = "short (n : Nat) : n < 5"
    vllm.reply = lambda call: call.split("exact absurd (short 5) (by decide)", false)
    await search(fixes=0)
    assert f"`{false}` is false for n = " in vllm.calls[1].prompt and vllm.calls[1].mode == "prove"


async def test_a_stuck_induction_step_goes_to_the_model(search, vllm):
    def reply(call):
        step = "ih" in call.theorem[1] and call.mode == "prove"
        return edit("  sorry", "  simp [app, ih]") if step else "No."

    vllm.reply = reply
    found = await search(first=[Inducting()], fixes=0)
    assert "simp [app, ih]" in found.proof.script
    vllm.calls.clear()
    found = await search(first=[Inducting()], fixes=0, subgoal_rounds=0)
    assert not found.proof and {call.theorem[0] for call in vllm.calls} == {"goal_0"}


class Inducting:
    """Starts the induction on a root, and can do nothing else."""

    name, version, concurrency = "inducting", None, 1

    async def rounds(self, node, tree):
        yield 0
        if node is tree.root:
            script = "induction xs with\n| nil => rfl\n| cons x xs ih => ?_"
            await tree.propose(node, Proposal(script=script, closes=False), policy=self)


async def test_the_prompt_holds_the_best_premises_and_the_closest_proofs(search, vllm):
    near = "theorem app_length (a b : List Nat) : (app a b).length = a.length + b.length := by\n"
    proof = "  induction a <;> grind [app]\n"
    unproved = "theorem app_sum (a b : List Nat) : (app a b).sum = a.sum + b.sum := by\n  sorry\n"
    spec = "theorem spec (a b : List Nat) : (app a b).reverse.length = b.length + a.length := sorry"
    await search(DEFINITIONS + near + proof + unproved + spec, fixes=0)
    assert [call.mode for call in vllm.calls] == ["decompose", "prove"]
    for call in vllm.calls:
        assert near + proof in call.prompt and "theorem List.length_reverse" in call.prompt
        assert "app_sum" not in call.prompt
