import pytest

from prover.search.attempt import Proposal
from prover.search.node import State
from prover.search.score import score
from prover.search.tree import Tree
from tests.search.scripted import Scripted, using

POLICY = Scripted()
DOUBLE = "def double (n : Nat) : Nat := n + n\n"
SPEC = DOUBLE + "theorem spec (n : Nat) : double n % 2 = 0 ∧ n ≤ double n := sorry"


@pytest.fixture
async def tree(session, hole):
    return await Tree.plant(session, await hole(SPEC), taken={"spec", "double"})


@pytest.mark.parametrize(
    ("text", "operators"),
    [
        ("theorem t (a b : Nat) : a + b = b + a := sorry", 3),
        # <, →, ≤ and +: no type, instance or numeral counts.
        ("theorem t (a b : Int) (h : a < b) : a + 1 ≤ b := sorry", 4),
        # = and the lookup; then <, → and size. The proof of the bound does not count.
        ("theorem t (a : Array Nat) (h : 0 < a.size) : a[0]'(by omega) = 1 := sorry", 5),
        # = and two calls, and the body's + once.
        (DOUBLE + "theorem t (n : Nat) : double (double n) = n := sorry", 4),
        ("theorem t : ∃ n : Nat, n < 3 := sorry", 2),
    ],
)
async def test_footprints_match_counts_made_by_hand(session, hole, text, operators):
    assert (await Tree.plant(session, await hole(text))).root.footprint == operators


async def test_a_valid_decomposition_is_scored_by_its_lemmas(tree):
    proposal = using(
        "exact ⟨even n, large n⟩",
        even="(n : Nat) : double n % 2 = 0",
        large="(n : Nat) : n ≤ double n",
        idle="(n : Nat) : n ≤ n",
    )
    attempt = await tree.propose(tree.root, proposal, policy=POLICY)
    assert [lemma.name for lemma in attempt.lemmas] == ["even", "large"]
    assert (attempt.footprint, attempt.lemma_footprints) == (7, (4, 3))
    assert attempt.valid
    assert attempt.score == score(7, [4, 3], valid=True) > 0


@pytest.mark.parametrize(
    ("proposal", "reason"),
    [
        (using("exact absurd (odd 1) (by decide)", odd="(n : Nat) : n < 1"), "`odd` is false"),
        (using("obtain ⟨_, h⟩ := tiny\nomega", tiny=": ∃ n : Nat, n * n + 1 = 0"), "is false"),
        (
            using("exact same n", same="(k : Nat) : double k % 2 = 0 ∧ k ≤ double k"),
            "restates a goal",
        ),
        (using("exact broken n", broken="(n : Nat) : tripple n = 0"), "in the statement"),
        (Proposal(script="sorry"), "uses `sorry`"),
        (Proposal(script="constructor"), "unsolved goals"),
        (Proposal(script="skip", closes=False), "set out to prove"),
        (Proposal(script="exact spec n"), "spec"),
        (Proposal(script="have : 2 = 2 := by native_decide\ngrind [double]\nexact this"), "goals"),
    ],
)
async def test_an_invalid_proposal_scores_nothing_and_says_why(tree, proposal, reason):
    attempt = await tree.propose(tree.root, proposal, policy=POLICY)
    assert (attempt.valid, attempt.score, tree.root.steps) == (False, 0, [])
    assert reason in attempt.error


async def test_a_proof_with_an_axiom_of_its_own_is_refused(session, hole):
    tree = await Tree.plant(session, await hole("theorem t : 2 ^ 5 = 32 := sorry"))
    attempt = await tree.propose(tree.root, Proposal(script="native_decide"), policy=POLICY)
    assert "axiom" in attempt.error


async def test_a_repeated_lemma_is_one_node_whatever_it_is_called(tree):
    rest = "by unfold double; omega"
    await tree.propose(
        tree.root, using(f"exact ⟨{rest}, spec n⟩", spec="(n : Nat) : n ≤ double n"), policy=POLICY
    )
    await tree.propose(
        tree.root, using(f"refine ⟨{rest}, big n⟩", big="(k : Nat) : k ≤ double k"), policy=POLICY
    )
    [first], [second] = (step.lemmas for step in tree.root.steps)
    assert first is second
    assert first.name == "spec_2"
    await tree.propose(first, Proposal(script="grind [double]"), policy=POLICY)
    assert tree.root.state == State.PROVED
