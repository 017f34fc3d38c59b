"""The pages leave out nothing that a maintainer or an operator needs. Tried in a browser."""

from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from pydantic import SecretStr
from sqlalchemy import update

from bot.publishing.outcome import Outcome
from bot.publishing.plan import Rules
from prover.results import FileReport, Status
from store import health, jobs, verdicts
from store.columns import now
from store.tables import JobState, Queue, Step
from tests.bot.harness import TOKEN, results_for, specs
from tests.bot.test_pages import HOSTILE, OPERATOR, TREE, fill, link, node, photograph
from tests.store.rows import add_job, attempt, report
from worker import runner
from worker.broker import Broker

REFUTED = {
    "status": Status.REFUTED,
    "edits": [],
    "disproof": "fun h => absurd (h 0 1) (by decide)",
    "failing_clause": "a - b + b = a",
    "trees": [node(0, "(a b : Nat) : a - b + b = a")],
}


@pytest.fixture
async def page(browser):
    login = {"username": "any", "password": TOKEN}
    return await browser.new_page(http_credentials=login, viewport={"width": 390, "height": 800})


async def visit(page, bot, url, name):
    """The text of a page, which has to fit a phone."""
    await page.goto(bot.server.url + url)
    await page.set_viewport_size({"width": 1200, "height": 800})
    await photograph(page, name)
    await page.set_viewport_size({"width": 390, "height": 800})
    await photograph(page, f"{name}-phone")
    assert await page.evaluate("document.documentElement.scrollWidth") == 390
    return await page.inner_text("body")


async def test_errors_notes_and_disproofs_are_shown(bot, store, page):
    text = "theorem t (a b : Nat) : a - b + b = a := sorry\n"
    values = {"counterexample": {"a": "0", "b": "1"}, "observed": {"a - b": "0"}}
    untried = {"status": Status.SKIPPED, "unexamined": True, "reason": "No time.", "edits": []}
    with store.write() as db:
        broken = add_job(db, state=JobState.DONE, notes=[f"The model was down: {HOSTILE}"])
        verdicts.save(db, broken, FileReport.unread(Path("App/A b.lean"), "App/A b.lean:3: no `K`"))
        job = add_job(db, state=JobState.DONE, built=["App/Plain.lean"])
        verdicts.save(db, job, report("A.lean", text, **REFUTED, **values))
        verdicts.save(
            db, job, report("B.lean", text, **REFUTED, counterexample={}, declaration="u")
        )
        verdicts.save(db, job, report("C.lean", text, **untried, declaration="late"))

    shown = await visit(page, bot, link(bot, broken.id), "broken")
    assert "no `K`" in shown and "The model was down" in shown and "no results" not in shown
    assert await page.inner_text("h1 .badge") == "incomplete"
    assert await page.locator("img, script").count() == 0
    assert await page.locator(f'a[href$="/blob/{job.head_sha}/App/A%20b.lean#L3"]').count() == 1
    assert await page.locator(f'a[href$="/commit/{job.head_sha}"], a[href="/"]').count() == 2

    shown = await visit(page, bot, link(bot, job.id), "refuted")
    for part in ("Inputs\na = 0\nb = 1", "Computed values\na - b = 0", REFUTED["disproof"]):
        assert part in shown
    assert await page.inner_text(".tree .badge") == "false"
    assert "late" in shown and "not examined" in shown and "4 files examined" in shown
    await page.get_by_role("link", name="u refuted").click()
    assert "The clause that fails\na - b + b = a" in await page.inner_text("main")

    await visit(page, bot, "/", "marked")
    for cell in await page.locator(f"#job-{broken.id} td").all():
        box = await cell.bounding_box()
        assert box["x"] + box["width"] <= 390
    assert "incomplete" in await page.inner_text(f"#job-{broken.id}")
    assert "1 file not examined" in await page.inner_text(f"#job-{broken.id}")


async def test_a_proof_is_a_whole_diff_and_says_whether_it_was_committed(bot, repo, page):
    text = specs("long_one", "broken_one")
    pull = repo.open_pull({"A.lean": text})
    job = bot.start(pull)
    found = results_for("A.lean", text, Rules.of(job).holds)
    found.results[0].remarks = ["The proof does not need `h`."]
    found.results[0] = replace(found.results[0], trees=[TREE], attempts=[attempt(move="induction")])
    with bot.store.write() as db:
        verdicts.save(db, job, found)
    sha = bot.publish(pull, job, Outcome(files=[found]))

    shown = await visit(page, bot, link(bot, job.id), "committed")
    assert (await page.text_content(".diff")).splitlines() == [
        "+private theorem aux_long_one : True := trivial",
        "+",
        " theorem long_one : True := by",
        "-  sorry",
        "+  trivial",
    ]
    assert "not committed" not in await page.inner_text("main") and sha[:7] in shown
    assert "does not need h" in shown and "move induction" in shown
    await page.get_by_role("link", name="1 attempt", exact=True).click()
    assert 0 <= (await page.locator("#attempts").bounding_box())["y"] < 800
    shown = await visit(page, bot, f"{link(bot, job.id)}&spec=2", "uncommitted")
    assert "not committed because it replaces a proof" in shown


async def test_the_operator_sees_missing_workers_and_stuck_and_abandoned_work(bot, repo, page):
    def work():
        with bot.store.write() as db:
            db.execute(update(Step).values(due_at=now(), created_at=now() - timedelta(hours=1)))
        runner.work(bot.ctx, broker, Queue.QUICK)

    broker = Broker(bot.settings.model_copy(update={"broker_url": SecretStr("memory://")}))
    assert "No worker is running for the search queue" in await visit(page, bot, "/", "idle")
    with bot.store.write() as db:
        health.beat(db, "here", [*Queue, health.SCHEDULER])
    assert "Healthy" in await visit(page, bot, "/", "healthy")

    repo.hub.fail("GET", "/pulls/1$", status=403, times=3)
    repo.hub.fail("GET", "/pulls/2$", status=502, times=3)
    repo.open_pull({"A.lean": ""})
    for _ in range(3):
        work()
    repo.open_pull({"B.lean": ""})
    work()
    await visit(page, bot, "/", "trouble")
    assert "1 step stuck. 1 step abandoned" in await page.inner_text("#health")
    abandoned = await page.inner_text("#abandoned")
    assert "acme/specs #1" in abandoned and "GitHub answered 403" in abandoned
    assert "GitHub answered 502" in await page.inner_text("#stuck")
    assert "longest wait 60 min" in await page.inner_text("#queue-quick")
    lines = bot.app.test_client().get("/metrics", headers=OPERATOR).text.splitlines()
    gauges = dict(line.split() for line in lines if not line.startswith("#"))
    assert float(gauges['lemmabot_queue_oldest_seconds{queue="quick"}']) >= 3600
    assert gauges['lemmabot_queue_abandoned{queue="quick"}'] == "1.0"


async def test_refreshing_keeps_what_is_open_and_focused(bot, store, page):
    job = fill(store)
    with store.write() as db:
        jobs.get(db, job.id).state = JobState.RUNNING
    await page.clock.install()
    await page.goto(bot.server.url + link(bot, job.id))
    await page.locator(".attempt summary").last.click()
    with store.write() as db:
        verdicts.save(db, job, report("New.lean", declaration="arrived"))
        jobs.get(db, job.id).notes = ["A note above all."]
    await page.clock.run_for(16_000)
    await page.get_by_role("link", name="arrived").wait_for()
    assert await page.evaluate("document.activeElement.matches('.attempt[open] summary')")

    await page.goto(bot.server.url)
    await page.focus(f"#job-{job.id} a")
    with store.write() as db:
        newer = add_job(db)
    await page.clock.run_for(61_000)
    await page.wait_for_selector(f"#job-{newer.id}")
    assert await page.evaluate("document.activeElement.closest('tr').id") == f"job-{job.id}"


async def test_a_wrong_key_is_explained_and_does_not_tell_whether_the_job_exists(bot, browser):
    job, client = fill(bot.store), bot.app.test_client()
    replies = [client.get(url) for url in (f"/jobs/{job.id}", "/jobs/1?key=x", "/jobs/999?key=x")]
    assert len({(reply.status_code, reply.text) for reply in replies}) == 1
    assert "?key=" in await visit(await browser.new_page(), bot, "/jobs/1", "closed")


def test_workers_that_take_no_work_are_not_healthy(bot, store):
    with store.write() as db:
        health.beat(db, "here", [*Queue, health.SCHEDULER])
        add_job(db)
        db.execute(update(Step).values(due_at=now() - timedelta(hours=1)))
    assert "workers take no work" in bot.app.test_client().get("/", headers=OPERATOR).text
