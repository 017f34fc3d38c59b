from concurrent.futures import ThreadPoolExecutor

import pytest

from store import deliveries, jobs, steps
from store.tables import JobState, Queue
from tests.store.rows import add_job


def claim(store, queue=Queue.SEARCH, seconds=60):
    with store.write() as db:
        return steps.claim(db, queue, seconds=seconds)


def test_racing_workers_take_each_step_once(any_store):
    with any_store.write() as db:
        queued = [add_job(db, repository_id=n % 3).id for n in range(30)]

    def drain(_):
        taken = []
        while step := claim(any_store):
            taken.append(step.job_id)
        return taken

    with ThreadPoolExecutor(4) as pool:
        assert sorted(sum(pool.map(drain, range(4)), [])) == queued  # noqa: RUF017


def test_a_busy_repository_does_not_starve_the_rest(any_store):
    with any_store.write() as db:
        for repository in [1, 1, 1, 1, 2, 3, 2]:
            add_job(db, repository_id=repository)
    order = []
    while step := claim(any_store):
        order.append(step.repository_id)
        with any_store.write() as db:
            steps.finish(db, step)
    assert order == [1, 2, 3, 1, 2, 1, 1]


def test_events_of_one_pull_request_take_turns(any_store):
    with any_store.write() as db:
        for number in [1, 1, 1, 2]:
            deliveries.add_event(db, {"number": number}, installation_id=1, number=number)
    with ThreadPoolExecutor(4) as pool:
        taken = [s for s in pool.map(lambda _: claim(any_store, Queue.QUICK), range(4)) if s]
    taken += filter(None, [claim(any_store, Queue.QUICK)])
    assert sorted(step.id for step in taken) == [1, 4]
    with any_store.write() as db:
        steps.finish(db, min(taken, key=lambda step: step.id))
    assert claim(any_store, Queue.QUICK).id == 2


def test_an_expired_lease_passes_on_and_its_old_holder_cannot_finish(any_store):
    with any_store.write() as db:
        add_job(db)
    old = claim(any_store, seconds=-1)
    assert claim(any_store) is None
    with any_store.write() as db:
        assert steps.expire(db) == 1
    new = claim(any_store)
    assert (new.id, new.tries) == (old.id, 2)
    with any_store.write() as db:
        assert steps.expire(db) == 0
        with pytest.raises(steps.LeaseLost):
            steps.finish(db, old)
        steps.finish(db, new)


def test_a_step_that_is_put_off_waits(any_store):
    with any_store.write() as db:
        add_job(db)
    step = claim(any_store)
    with any_store.write() as db:
        steps.put_off(db, step, seconds=0, error="rate limit", counts=False)
    step = claim(any_store)
    assert step.tries == 1
    with any_store.write() as db:
        steps.put_off(db, step, seconds=60, error="crash", counts=True)
    assert claim(any_store) is None


def test_cancelling_takes_the_lease_away_and_is_final(any_store):
    with any_store.write() as db:
        job = add_job(db)
    step = claim(any_store)
    with any_store.write() as db:
        assert jobs.cancel(db, job.id, "A new push.")
        assert not jobs.end(db, job.id, JobState.DONE)
        with pytest.raises(steps.LeaseLost):
            steps.renew(db, step, seconds=60)


def test_repeats_make_one_delivery_one_job_and_one_chore(any_store):
    with any_store.write() as db:
        assert [deliveries.receive(db, "guid", "ping") for _ in range(2)] == [True, False]
        assert add_job(db, origin="event 1").id == add_job(db, origin="event 1").id
        steps.add_chore(db, "tidy", Queue.QUICK)
        steps.add_chore(db, "tidy", Queue.QUICK)
        assert [steps.waiting(db, queue, at_most=9) for queue in Queue] == [1, 1, 0]
