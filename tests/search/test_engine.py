import time

from prover.builtin.policy import Builtin
from prover.search.attempt import Proposal
from prover.search.engine import Search
from tests.search.scripted import Scripted, using

SPEC = """
def double (n : Nat) : Nat := n + n
theorem spec (n : Nat) : n ≤ double n ∧ double n % 2 = 0 := sorry
"""
EVEN, LARGE = "(n : Nat) : double n % 2 = 0", "(n : Nat) : n ≤ double n"
SPLIT = using("exact ⟨large n, even n⟩", large=LARGE, even=EVEN)
GRIND = [Proposal(script="grind [double]")]


async def searched(session, goal, policy, seconds=30):
    search = Search(session, goal, policies=[policy])
    await search.run(seconds)
    await search.close()
    return search


async def test_the_goal_with_the_largest_footprint_goes_first(session, hole):
    policy = Scripted(goal_0=[SPLIT], even=GRIND, large=GRIND)
    search = await searched(session, await hole(SPEC), policy)
    assert policy.visited == ["goal_0", "even", "large"]
    assert {helper.lemma.name for helper in search.proof.helpers} == {"even", "large"}


async def test_it_backs_out_of_a_decomposition_that_cannot_be_finished(session, hole):
    other = using("exact ⟨large n, by grind [double]⟩", large=LARGE)
    policy = Scripted(goal_0=[SPLIT, other], even=[Proposal(script="rfl")], large=GRIND)
    search = await searched(session, await hole(SPEC), policy)
    assert policy.visited == ["goal_0", "even", "goal_0", "large"]
    assert [helper.lemma.name for helper in search.proof.helpers] == ["large"]


async def test_an_unfinished_search_gives_its_open_lemmas(session, hole):
    search = await searched(session, await hole(SPEC), Scripted(goal_0=[SPLIT], even=GRIND))
    assert search.proof is None
    assert search.exhausted
    scripts = {helper.lemma.name: helper.script for helper in search.partial.proof.helpers}
    assert scripts == {"even": "grind [double]", "large": None}


async def test_a_refused_proof_is_followed_by_another(session, hole):
    second = Proposal(script="unfold double\nomega")
    search = Search(session, await hole(SPEC), policies=[Scripted(goal_0=[*GRIND, second])])
    await search.run(30)
    await search.reject(search.proof, "no")
    assert search.proof is None
    await search.run(30)
    assert search.proof.script == second.script
    await search.close()


async def test_dead_steps_and_arguments_are_dropped(session, hole):
    text = "theorem t (xs : List Nat) : ∀ n, n ≤ xs.length + n := sorry"
    policy = Scripted(
        goal_0=[Proposal(script="intro n", closes=False, safe=True)],
        goal_1=[Proposal(script="simp [List.reverse_reverse]")],
    )
    assert (await searched(session, await hole(text), policy)).proof.script == "simp"


async def test_a_false_goal_is_not_searched(session, hole):
    policy = Scripted(goal_0=GRIND)
    search = await searched(session, await hole("theorem t (n : Nat) : n < 2 * n := sorry"), policy)
    assert (search.false.counterexample, policy.visited) == ({"n": "0"}, [])


async def test_a_paused_search_goes_on_where_it_stopped(session, hole):
    text = """
def count (a : Array Nat) (i n : Nat) : Nat := if i < a.size then count a (i + 1) (n + 1) else n
theorem t (a : Array Nat) : count a 0 0 = a.size := sorry
"""
    search = Search(session, await hole(text), policies=[Builtin()])
    await search.run(0.01)
    assert search.proof is None
    deadline = time.monotonic() + 120
    while not search.proof and time.monotonic() < deadline:
        await search.run(0.7)
    await search.close()
    assert search.proof
