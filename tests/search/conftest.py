import pytest

from prover.document.elaborate import elaborate


@pytest.fixture
def hole(session, lean_file):
    """Elaborate Lean text, and return the goal of its last hole."""

    async def find(text):
        document = await elaborate(session, lean_file(text), text)
        return [hole for d in document.declarations for hole in d.holes][-1].goals[0]

    return find
