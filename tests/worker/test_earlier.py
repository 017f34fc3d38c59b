"""A goal that an earlier push left open gets a short search, and keeps what was found then."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from prover.document.text import apply
from prover.results import Edit, Status
from store import steps, verdicts
from store.tables import Queue
from tests.store.rows import add_job, report
from worker.earlier import EarlierJobs
from worker.lease import Lease

TEXT = "theorem t : True := sorry\n"
OUTLINE = [Edit(20, 25, "by skip; sorry")]
DECLARATION = SimpleNamespace(name="t", key="k")


@pytest.fixture
def next_job(store):
    """Makes the `EarlierJobs` of a job that follows one which searched for 60 s in vain."""

    def make(budget):
        with store.write() as db:
            first = add_job(db, settings={"budget": 60})
            found = report(text=TEXT, status=Status.OPEN, edits=OUTLINE, seconds=60, reason="Hard.")
            verdicts.save(db, first, found)
            job = add_job(db, settings={"budget": budget})
            step = steps.claim(db, Queue.SEARCH, seconds=60)
        return EarlierJobs(Lease(store, step, seconds=60), job)

    return make


def test_a_larger_budget_searches_in_full(next_job):
    assert next_job(61).share(DECLARATION) == 1


@pytest.mark.parametrize(
    ("now", "outlined"),
    [
        (TEXT, "theorem t : True := by skip; sorry\n"),
        ("theorem t  : True := sorry\n", "theorem t  : True := sorry\n"),
    ],
    ids=["the same text", "respaced"],
)
def test_the_old_outline_follows_its_declaration_or_is_dropped(next_job, now, outlined):
    earlier, above = next_job(60), "-- A new line.\n\n"
    assert earlier.share(DECLARATION) == pytest.approx(0.1)
    short = report("B.lean", above + now, status=Status.OPEN, line=3, proofs=[], edits=[])
    [result] = earlier.restore(short).results
    assert (result.file, result.line, result.reason) == (Path("B.lean"), 3, "Hard.")
    assert apply(above + now, result.edits) == above + outlined
