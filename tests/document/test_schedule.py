import asyncio

import pytest

from prover.document.draft import FileContext
from prover.document.elaborate import elaborate
from prover.document.gate import Gate
from prover.document.lane import Lane
from prover.document.prove import prove_file
from prover.document.task import Task
from prover.errors import InputError, Stopped
from prover.options import Options
from prover.results import Result, Started
from prover.search.attempt import Proposal
from prover.search.proof import Lemma
from tests.document.checks import by_name, lean, statuses

HARD = "opaque f : Nat → Nat\ntheorem hard (n : Nat) : f n ≤ n := sorry\n"
EASY = "theorem easy (n : Nat) : n ≤ n + 1 := sorry\n"


class Scripted:
    """Makes its proposals for each hole, after `wait`."""

    name, version, concurrency = "scripted", None, 2

    def __init__(self, *proposals, wait=None):
        self.proposals, self.wait = proposals, wait

    async def rounds(self, node, tree):
        yield 0
        if self.wait:
            await self.wait(node)
        for proposal in self.proposals if node is tree.root else ():
            await tree.propose(node, proposal, policy=self)


async def forever(_node):
    await asyncio.Future()


async def test_stopping_keeps_the_easy_proof_below_a_hard_one(lean_file):
    stop, events = asyncio.Event(), []

    def listen(event):
        events.append((type(event), event.declaration))
        if isinstance(event, Result):
            stop.set()

    options = Options(budget=600, stop=stop, policies=[Scripted(wait=forever)])
    report = await prove_file(lean_file(HARD + EASY), options, on_event=listen)
    assert statuses(report) == {"hard": "open", "easy": "proved"}
    assert events[:2] == [(Started, "hard"), (Started, "easy")]
    assert [name for kind, name in events if kind is Result] == ["easy", "hard"]
    assert report.after == HARD + EASY.replace("sorry", "by omega")


async def test_a_proof_that_lean_finishes_between_two_turns_is_kept(lean_file):
    class Late(Scripted):
        async def rounds(self, node, tree):
            yield 0
            await asyncio.sleep(0.3)
            tree.checker.allow(5)
            await tree.propose(node, Proposal(script="omega"), policy=self)

    source = lean_file(EASY)
    async with source.session() as session:
        document = await elaborate(session, source, EASY)
        lane, gate = Lane(session, source, document), Gate(document, set())
        context = FileContext(Options(builtin=False), document, [Late()], set(), asyncio.Event())
        task = Task(context, document.declarations[0])
        await task.work(lane, gate, 0.2, seconds_each=0.2)
        await asyncio.sleep(1)
        assert task.wants_time
        await task.work(lane, gate, 5, seconds_each=5)
        assert task.candidate
        await task.close()


async def test_the_budget_ends_a_search(lean_file):
    options = Options(budget=1, builtin=False, policies=[Scripted(wait=forever)])
    [result] = (await prove_file(lean_file(HARD), options)).results
    assert result.reason.endswith("a longer budget may help.")
    assert result.open_goals == []


async def test_a_file_that_never_elaborates_stops_at_the_deadline(lean_file):
    with pytest.raises(Stopped):
        await prove_file(lean_file("#eval IO.sleep 600000\n" + EASY), Options(deadline=1))


async def test_searches_that_wait_for_a_model_overlap(lean_file):
    everyone = asyncio.Barrier(6)
    policy = Scripted(Proposal(script="omega"), wait=lambda _: everyone.wait())
    text = "".join(EASY.replace("easy", f"easy{n}") for n in range(6))
    report = await prove_file(lean_file(text), Options(builtin=False, policies=[policy]))
    assert list(statuses(report).values()) == ["proved"] * 6


async def test_two_jobs_share_a_file(lean_file):
    both, sessions = asyncio.Barrier(2), set()

    class Meeting(Scripted):
        def rounds(self, node, tree):
            sessions.add(tree.session)
            return super().rounds(node, tree)

    policy = Meeting(Proposal(script="omega"), wait=lambda _: both.wait())
    options = Options(builtin=False, policies=[policy], jobs=2, concurrency=1)
    report = await prove_file(lean_file(EASY + EASY.replace("easy", "other")), options)
    assert list(statuses(report).values()) == ["proved"] * 2
    assert len(sessions) == 2


async def test_a_skeleton_is_written_only_on_request(lean_file):
    text = "theorem t (xs : List Nat) : xs.reverse.reverse.length = xs.length := by\n  sorry\n"
    lemma = Lemma("twice", "(xs : List Nat) : xs.reverse.reverse = xs")
    policies = [Scripted(Proposal(script="rw [twice]", lemmas=(lemma,)))]
    report = await prove_file(lean_file(text), Options(builtin=False, policies=policies))
    assert report.after == text
    assert report.results[0].open_goals == [f"theorem twice {lemma.signature} := by sorry"]

    options = Options(builtin=False, policies=policies, partial=True)
    report = await prove_file(lean_file(text), options)
    assert statuses(report) == {"t": "open"}
    assert report.after.startswith(f"private theorem twice {lemma.signature} := by\n  sorry\n\n")
    assert lean(report.after).splitlines() == ["<stdin>:1:16: warning: declaration uses `sorry`"]


async def test_what_is_left_alone_and_why(lean_file):
    text = """\
macro "later" : tactic => `(tactic| sorry)
namespace Shop
theorem byMacro : 1 = 1 := by later
-- lemmabot: skip
open Nat in
/-- Mine. -/
theorem marked : 1 = 1 := sorry
mutual
theorem first : 1 = 1 := sorry
-- lemmabot: skip
theorem second : 1 = 1 := sorry
end
def price : Nat := sorry
theorem about : price = price := sorry
theorem broken : 1 = 1 ∧ 2 = 2 := ⟨nope, sorry⟩
theorem unselected : 1 = 1 := sorry
theorem wrongStep (n : Nat) : n ≤ n := by
  have : n < n := sorry
  omega
#check (sorry : 1 = 1)
"""
    options = Options(select=lambda declaration: declaration.name != "Shop.unselected")
    report = await prove_file(lean_file(text), options)
    assert {name[5:]: result.reason for name, result in by_name(report).items()} == {
        "byMacro": "Its `sorry` comes from a macro or a default argument.",
        "marked": "It is marked `lemmabot: skip`.",
        "first": None,
        "second": "It is marked `lemmabot: skip`.",
        "price": "The hole at line 13 is data, not a proof.",
        "about": "It is about `Shop.price`, which is unfinished.",
        "broken": "It does not compile (line 15: Unknown identifier `nope`).",
        "wrongStep": "The goal at line 18 fails when tested for n = 0.",
    }
    assert len(report.errors) == 1
    report = await prove_file(lean_file(text), Options(only=["unselected"]))
    assert statuses(report) == {"Shop.unselected": "proved"}


async def test_a_key_follows_meaning_and_a_stale_proof_is_replaced(lean_file):
    text = "def fee (n : Nat) := n / 2\ntheorem t (n : Nat) : fee n ≤ n := sorry\n"
    [first] = (await prove_file(lean_file(text), Options())).results
    recall = {first.key: first.proofs}.get
    [moved] = (await prove_file(lean_file("-- Fees.\n" + text), Options(recall=recall))).results
    assert moved.replayed and not moved.attempts

    edited = lean_file(text.replace("fee", "toll").replace("/ 2", "/ 3"))
    [stale] = (await prove_file(edited, Options(recall=lambda _: first.proofs))).results
    assert (stale.status, stale.replayed) == ("proved", False)
    assert stale.key != first.key


async def test_a_missing_import_is_one_sentence(lean_file):
    with pytest.raises(InputError, match=r"Test.lean:1: .*Nowhere") as caught:
        await prove_file(lean_file("import Nowhere\n" + EASY), Options())
    assert "\n" not in str(caught.value)


async def test_a_theorem_about_a_definition_with_an_unproved_field_is_tried(lean_file):
    text = """\
opaque f : Nat → Nat
def half (n : Nat) : {m : Nat // f m ≤ n} := ⟨n / 2, sorry⟩
theorem half_le (n : Nat) : (half n).val ≤ n := sorry
def wrong : Nat := nope
theorem about : wrong = wrong := sorry
"""
    report = await prove_file(lean_file(text), Options(only=["half_le", "about"]))
    tried = by_name(report)["half_le"]
    assert tried.reason == "It follows only from `half`, which is unproved."
    assert (tried.status, tried.proofs[0].rests_on) == ("open", {"half"})
    assert tried.unexamined and list(tried.waits_for) == ["half"]
    assert by_name(report)["about"].status == "skipped"
    assert report.after == text
