import pytest

from model.checking import Exchange
from model.client import Client
from model.context import Background, Problem
from model.policy import ModelPolicy
from prover.document.elaborate import elaborate
from prover.search.engine import Search
from prover.search.proof import Lemma
from prover.search.tree import Tree
from settings.model import ModelSettings
from tests.fake_vllm import FakeVllm
from tests.model.specs import LISTS


@pytest.fixture
def vllm():
    with FakeVllm() as server:
        yield server


@pytest.fixture
def goal_of(session, lean_file):
    """The held goal of the last hole in a text."""

    async def held(text):
        document = await elaborate(session, lean_file(text), text)
        return document.declarations[-1].holes[-1].goal

    return held


@pytest.fixture
def exchange(session, goal_of):
    """Lean's side of a conversation about the last hole in a text."""

    async def begin(text=LISTS):
        tree = await Tree.plant(session, await goal_of(text), source=text)
        problem = Problem(await Background.of(tree), Lemma(tree.root.name, tree.root.signature))
        policy = ModelPolicy(Client(ModelSettings(url="http://127.0.0.1")), ModelSettings())
        return Exchange(tree=tree, node=tree.root, policy=policy, problem=problem, prompt="")

    return begin


@pytest.fixture
def search(session, goal_of, vllm):
    """Search with the scripted server, after the policies in `first`."""

    async def run(text=LISTS, *, first=(), seconds=300, **changes):
        few = {"samples": 1, "passes": 1, "decompose_rounds": 1, "complete_rounds": 1}
        settings = ModelSettings(**{"url": vllm.url} | few | changes)
        async with Client(settings) as client:
            policy = ModelPolicy(client, settings)
            found = Search(session, await goal_of(text), policies=[*first, policy], source=text)
            await found.run(seconds)
            await found.close()
        found.notes, found.usage = policy.notes, policy.usage
        return found

    return run
