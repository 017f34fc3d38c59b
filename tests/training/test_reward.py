"""The reward, from real Lean in the sandbox, on goals rebuilt from an export."""

import json
from dataclasses import replace

import pytest

from benchmarks.learning import specs
from model import prompts
from model.checking import Draft, Exchange
from model.joining import joined
from prover.builtin.policy import Builtin
from prover.options import Options
from prover.search.node import State
from prover.search.proof import Lemma
from settings.model import ModelSettings
from tests.fake_vllm import FakeVllm
from tests.training.conftest import SPECS
from training.dataset import read_goals
from training.reward import Judge

SPEC = SPECS[0]
HALVES = [Lemma(name, signature) for name, (signature, _) in SPEC.lemmas.items()]


@pytest.fixture
def goal(data):
    goals = read_goals(data.pool)
    return next(g for g in goals if g.declaration == f"{SPEC.name}_spec" and not g.is_lemma)


@pytest.fixture
def judge(rebuilder):
    return Judge(rebuilder, credit=0.5, seconds=600, prover=specs.Induction(SPECS))


async def test_without_credit_the_reward_is_the_searchs_score(rebuilder, goal):
    reply = prompts.decomposition(goal.problem, HALVES, SPEC.script)
    judged = await Judge(rebuilder, credit=0, seconds=1).one(goal, reply)
    with FakeVllm(lambda _: reply) as vllm:
        settings = ModelSettings(url=vllm.url, samples=1, decompose_rounds=1, complete_rounds=0)
        async with joined(Options(builtin=False), settings) as options:
            report = await rebuilder.prove(goal.project, goal.file, {goal.line}, options)
    assert 0 < judged.reward == report.results[0].attempts[0].score < 1
    assert [lemma.stated.lemma for lemma in judged.lemmas] == HALVES


async def test_a_generalisation_earns_credit_and_a_restatement_does_not(rebuilder, data, judge):
    spec = next(spec for spec in SPECS if list(spec.lemmas) == ["g"] and "∧" not in spec.signature)
    goal = next(g for g in read_goals(data.pool) if g.stated.lemma.signature == spec.signature)
    general = prompts.decomposition(goal.problem, [Lemma("g", spec.lemmas["g"][0])], spec.script)
    judged = await Judge(rebuilder, credit=0.5, seconds=600).one(goal, general)
    assert (judged.attempt.score, judged.reward, len(judged.lemmas)) == (0, 0.5, 1)
    padded = [Lemma("p", f"{spec.signature} ∧ True")]
    judged = await judge.one(goal, prompts.decomposition(goal.problem, padded, "exact (p l).1"))
    assert judged.attempt.valid and judged.reward == 0


@pytest.mark.parametrize(
    ("lemma", "script", "cause"),
    [
        ("(n : Nat) : n < 1", "exact absurd (p 1) (by decide)", "is false"),
        (": ∃ n : Nat, n < 0", "obtain ⟨n, h⟩ := p\nomega", "is false"),
        # Neither testing nor the closers can decide this one.
        (": ∃ n : Nat, n * n = 2 * 1000 ^ 2", None, None),
        (SPEC.signature, "exact p l", "restates"),
        (None, f"exact {SPEC.name}_spec l", "Unknown identifier"),
        (None, "exact sorryAx _ false", "refused"),
        (None, "run_tac pure ()", "refused"),
        (None, "sorry", "sorry"),
    ],
)
async def test_what_earns_nothing(judge, goal, lemma, script, cause):
    lemmas = [Lemma("p", lemma)] if lemma else []
    if script is None:
        lemmas = [Lemma("r", lemma), *HALVES]
        script = f"obtain ⟨_, _⟩ := r\n{SPEC.script}"
    judged = await judge.one(goal, prompts.decomposition(goal.problem, lemmas, script))
    assert (judged.reward, judged.lemmas) == (0, [])
    assert cause is None or cause in judged.attempt.error


async def test_a_goal_that_is_lost_is_told_apart(judge, goal):
    lost = [replace(goal, line=9999), replace(goal, project="gone")]
    judged = await judge.all([(each, "x") for each in [*lost, goal]])
    assert [each is None for each in judged] == [True, True, False]


async def test_every_exported_reply_is_accepted_for_its_rebuilt_goal(rebuilder, data):
    goals = list(read_goals(data.pool))
    lines = (data.decompositions.read_text() + data.completions.read_text()).splitlines()
    assert len(lines) == len(goals) == sum(1 + len(spec.lemmas) for spec in SPECS)
    for pair in map(json.loads, lines):
        [goal] = [g for g in goals if g.problem.theorem() in pair["prompt"][-1]["content"]]
        reply = pair["completion"][0]["content"]
        async with rebuilder.tree(goal) as tree:
            talk = Exchange(tree=tree, node=tree.root, policy=Builtin(), problem=goal.problem)
            if pair["mode"] == "decompose":
                assert (await talk.decomposition(reply)).valid
            else:
                await talk.completion(Draft.blank(goal.problem, ""), reply)
                assert tree.root.state == State.PROVED
