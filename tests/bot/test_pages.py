import os
from datetime import timedelta

import pytest
from sqlalchemy import update

from bot.links import job_key
from prover.results import Status
from store import jobs, verdicts
from store.columns import now
from store.tables import JobState, ModelState, ModelVersion, Verdict
from tests.bot.harness import TOKEN, Bot
from tests.store.rows import add_job, attempt, report

HOSTILE = "-`@x` </pre><img src=x onerror=alert(1)><script>alert(1)</script>"
OPERATOR = {"Authorization": f"Bearer {TOKEN}"}


def node(id, goal, state="open", steps=()):
    facts = {"id": id, "name": f"goal_{id}", "footprint": 20 - id}
    return facts | {"goal": goal, "state": state, "steps": list(steps)}


def step(script, *children, score=1.0):
    facts = {"script": script, "policy": "builtin", "score": score, "children": list(children)}
    return facts | {"finished": all(child["state"] == "proved" for child in children)}


BASE = node(1, ": total [] = 0", "proved", [step("simp [total]")])
GENERAL = node(2, "(xs : List Nat) (a : Nat) : go xs a = a + xs.sum")
TREE = node(
    0,
    "(xs : List Nat) : total xs = xs.sum",
    steps=[
        step("cases xs", node(3, "(n : Nat) : n < 0", "false"), score=0.1),
        step("have := goal_1\nsimp [total, goal_2]", BASE, GENERAL, score=0.42),
    ],
)


def fill(store):
    attempts = [
        attempt(script="omega", lemmas=(), valid=False, error="omega failed", score=0),
        attempt(script="have := goal_1\nsimp [total, goal_2]", score=0.42),
        attempt(node=2, script="grind", valid=False, error=HOSTILE, score=0),
    ]
    still_open = {"status": Status.OPEN, "reason": "The budget ran out.", "edits": []}
    still_open |= {"open_goals": [f"theorem goal_2 {GENERAL['goal']}"]}
    with store.write() as db:
        job = add_job(db, head_ref=HOSTILE, toolchain="4.33.0")
        jobs.start(db, job.id)
        search = {"trees": [TREE], "attempts": attempts}
        verdicts.save(db, job, report("A.lean", declaration="total_eq", **still_open, **search))
        verdicts.save(db, job, report("B.lean", declaration="reserve_le"))
        verdicts.save(db, job, report(HOSTILE, declaration=HOSTILE))
        jobs.end(db, job.id, JobState.DONE)
        db.execute(update(Verdict).filter_by(file="B.lean").values(created_at=now() - timedelta(3)))
        add_job(db, number=8)
        model = {"base_model": "acme/base", "path": "v1", "state": ModelState.SERVING}
        db.add(ModelVersion(name="prover-v1", scores={"proved": 0.5}, **model))
    return job


def link(bot, job_id):
    return f"/jobs/{job_id}?key={job_key(bot.settings, job_id)}"


async def photograph(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        await page.screenshot(path=f"{folder}/{name}.png", full_page=True)


def test_no_page_shows_anything_without_its_key(bot, store):
    job, client = fill(store), bot.app.test_client()
    other_key = link(bot, job.id + 1).replace(f"/{job.id + 1}?", f"/{job.id}?")
    for url in ("/", "/metrics", f"/jobs/{job.id}", other_key, f"/jobs/{job.id}?key=é"):
        for login in (None, ("operator", "guess"), ("", "")):
            reply = client.get(url, auth=login)
            assert reply.status_code in (401, 404)
            assert "acme" not in reply.text
        assert client.get(url, headers=OPERATOR).status_code == 200
    # A job's key opens none of another job's declarations.
    assert "total_eq" not in client.get(f"{link(bot, job.id + 1)}&spec=1").text


def test_with_no_token_set_the_operators_pages_are_closed(github, store):
    bot = Bot(github, store, operator_token=None)
    bot.server.stop()
    for login in (None, ("", ""), ("None", "None")):
        assert bot.app.test_client().get("/", auth=login).status_code == 401


def test_figures_on_each_database(github, any_store):
    bot = Bot(github, any_store)
    bot.server.stop()
    job, client = fill(any_store), bot.app.test_client()
    assert "2 proved, 1 open, 0 refuted" in client.get("/", headers=OPERATOR).text
    assert "omega failed" in client.get(link(bot, job.id)).text
    metrics = client.get("/metrics", headers=OPERATOR).text.splitlines()
    assert 'lemmabot_queue_waiting{queue="search"} 1.0' in metrics
    assert 'lemmabot_jobs{state="done"} 1.0' in metrics
    assert 'lemmabot_verdicts{status="proved"} 2.0' in metrics
    odd = f"&node=-1&skip={10**30}&hole=9&spec=x"
    assert client.get(link(bot, job.id) + odd).status_code == 200


def test_a_deep_tree_is_shown_in_parts_and_holes_keep_their_attempts_apart(bot, store):
    tree = node(40, "the deepest goal")
    for id in reversed(range(40)):
        tree = node(id, f"goal {id}", steps=[step("intro", tree)])
    attempts = [attempt(goal=TREE["goal"], script="first hole"), attempt(goal="goal 0")]
    with store.write() as db:
        job = add_job(db)
        verdicts.save(db, job, report(trees=[TREE, tree], attempts=attempts))
    client, url = bot.app.test_client(), link(bot, job.id)
    assert "first hole" in client.get(url).text
    top = client.get(f"{url}&hole=1").text
    assert "1 more step" in top
    assert "first hole" not in top
    assert "the deepest goal" not in top
    assert "the deepest goal" in client.get(f"{url}&hole=1&node=35").text


async def test_from_the_overview_to_a_nodes_attempts_in_a_browser(bot, store, browser):
    fill(store)
    page = await browser.new_page(http_credentials={"username": "any", "password": TOKEN})
    complaints = []
    page.on(
        "console",
        lambda message: "favicon" in message.location["url"] or complaints.append(message),
    )
    await page.goto(bot.server.url)
    assert "1 waiting, 0 running" in await page.inner_text("#queue-search")
    assert "67% over 30 days" in await page.inner_text("main")
    assert await page.locator(".chart rect").count() == 2
    assert "prover-v1" in await page.inner_text("#models")
    await photograph(page, "overview")

    await page.get_by_role("link", name="1", exact=True).click()
    tree = await page.inner_text(".tree")
    for shown in ("score 0.42", "total [] = 0", "proved", "2 attempts", "footprint 18"):
        assert shown in tree
    await photograph(page, "job")

    await page.get_by_role("link", name="1 attempt", exact=True).click()
    await page.click(".attempt summary")
    assert await page.inner_text(".attempt .error") == HOSTILE
    await page.set_viewport_size({"width": 390, "height": 800})
    await page.emulate_media(color_scheme="dark")
    await photograph(page, "phone")
    assert await page.evaluate("document.documentElement.scrollWidth") == 390

    await page.get_by_role("link", name="alert(1)").click()
    assert HOSTILE in await page.inner_text("h2")
    assert await page.locator("img, script").count() == 0
    assert complaints == []


@pytest.mark.parametrize("state", [JobState.QUEUED, JobState.FAILED])
def test_a_job_without_results_says_how_it_stands(bot, store, state):
    with store.write() as db:
        job = add_job(db, state=state, error="Lake failed." if state is JobState.FAILED else None)
    text = bot.app.test_client().get(link(bot, job.id)).text
    assert ("Lake failed." if job.error else "reloads by itself") in text
