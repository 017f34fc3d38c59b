"""GitHub misbehaves. No job may be lost, and no commit or comment made twice."""

import time
from itertools import count

import pytest

from bot.github import Gone, RateLimited, Unavailable
from bot.publishing.publisher import Publisher
from bot.webhooks.redeliver import redeliver
from tests.bot.harness import authors, specs, summary

WRITES = [
    ("POST", "/createCommitOnBranch"),
    ("POST", "/reviews$"),
    ("POST", "/check-runs$"),
    ("PATCH", "/check-runs/"),
    ("POST", "/issues/1/comments"),
]
FILES = {"A.lean": specs("easy", "false", *(f"data_{n}" for n in range(60)))}


@pytest.fixture
def pull(repo):
    return repo.open_pull(FILES)


@pytest.fixture(autouse=True)
def no_pause_between_tries(monkeypatch):
    monkeypatch.setattr("tenacity.wait_exponential.__call__", lambda self, state: 0)


def assert_done_once(bot, pull):
    assert authors(pull).count("lemmabot[bot]") == 1
    assert (len(pull.reviews), len(pull.review_comments)) == (1, 1)
    assert f"committed in {pull.head[:7]}" in summary(pull)
    [job] = [job for job in bot.jobs(pull) if job.state != "cancelled"]
    assert job.state == "done"
    for sha in (job.head_sha, pull.head):
        [check] = pull.checks(sha)
        assert (check.conclusion, len(check.annotations)) == ("failure", 61)


@pytest.mark.parametrize("after_write", [True, False])
def test_a_502_on_every_kind_of_write(bot, github, pull, after_write):
    github.fail("POST", "/check-runs$", after_write=after_write)
    job = bot.start(pull)
    for method, pattern in WRITES:
        github.fail(method, pattern, after_write=after_write)
    bot.publish(pull, job)
    assert not any(rule.times for rule in github.rules)
    assert_done_once(bot, pull)


def test_dying_before_each_write_in_turn(bot, github, pull):
    class Died(Exception):
        pass

    job = bot.start(pull)
    outcome = bot.search(pull, job)
    for lives in count():
        writes = count()

        def guard(writes=writes):
            # Each life gets one write further than the thread listing, which counts as a write.
            if next(writes) > (lives > 0):  # noqa: B023
                raise Died

        try:
            Publisher(bot.ctx, job, guard=guard).publish(outcome)
            break
        except Died:
            bot.triage()
    assert lives >= 6
    bot.publish(pull, job)
    assert_done_once(bot, pull)


@pytest.mark.parametrize("status", [502, 200])
def test_an_outage_after_the_commit_whose_reply_was_lost(bot, github, pull, status):
    job = bot.start(pull)
    github.fail("POST", "/createCommitOnBranch", status=status, after_write=True, times=3)
    with pytest.raises(Unavailable):
        bot.publish(pull, job)
    pull.announce("opened")  # A late event must not take the unconfirmed commit for a person's.
    bot.triage()
    bot.publish(pull, job)
    assert_done_once(bot, pull)


@pytest.mark.parametrize(
    ("pattern", "limit"),
    [
        ("/reviews$", {}),
        ("/check-runs$", {"secondary": True}),
        ("/issues/1/comments", {"secondary": True, "status": 429}),
        ("/createCommitOnBranch", {"status": 200}),
    ],
)
def test_a_rate_limit_is_waited_out_by_the_queue_not_by_the_worker(
    bot, github, pull, pattern, limit
):
    job = bot.start(pull)
    github.rate_limit("POST", pattern, seconds=900, **limit)
    with pytest.raises(RateLimited) as raised:
        bot.publish(pull, job)
    assert raised.value.seconds == pytest.approx(900, abs=30)
    bot.publish(pull, job)
    assert_done_once(bot, pull)


def test_a_rate_limit_with_no_stated_end_is_backed_off_from(bot, github, pull):
    github.rate_limit("GET", "/pulls/1$", seconds=0, secondary=True)
    with pytest.raises(RateLimited) as raised:
        bot.triage()
    pauses = []
    for _ in range(8):
        pauses.append(raised.value.pause(sum(pauses)))
    assert pauses == [60, 120, 240, 480, 960, 1920, 3600, 3600]


def test_a_job_knows_who_pushed_whichever_event_starts_it(bot, github, repo):
    pull = repo.open_pull(FILES, draft=True)
    pull.push({"B.lean": ""}, user="bob")
    bot.triage()
    pull.mark_ready()
    assert bot.start(pull).people == ["alice", "bob"]

    github.hold()
    pull.push({"C.lean": ""}, user="carol")
    late, github.held = github.held, None
    pull.comment("/lemmabot prove")
    early = bot.start(pull)
    github.deliver(*late)
    assert bot.start(pull).people == ["alice", "bob", "carol"]
    assert {job.id: job.state for job in bot.jobs(pull)}[early.id] == "cancelled"


def test_tokens_are_reused_and_replaced_when_they_expire(bot, github, pull):
    job = bot.start(pull)
    assert len(github.tokens) == 1
    for method, pattern in WRITES[:2]:
        github.on(method, pattern, github.expire_tokens)
    bot.publish(pull, job)
    assert len(github.tokens) == 3
    assert_done_once(bot, pull)


def test_duplicate_deliveries_and_events_handled_twice(bot, github, pull):
    github.redeliver(github.deliveries[0])
    bot.triage(times=2)
    bot.run(pull)
    for delivery in list(github.deliveries):
        github.redeliver(delivery)
    bot.triage()
    assert len(bot.jobs(pull)) == 1
    assert_done_once(bot, pull)


def test_deliveries_out_of_order(bot, github, repo):
    github.hold()
    pull = repo.open_pull({"A.lean": specs("hard")})
    pull.close()
    pull.reopen()
    pull.push(FILES)
    late, github.held = github.held[0], github.held[1:]
    github.release(reverse=True)
    bot.run(pull)
    github.deliver(late)
    bot.triage()
    assert len(bot.jobs(pull)) == 1
    assert_done_once(bot, pull)


@pytest.mark.parametrize("when", ["during the search", "just before the commit"])
def test_a_head_that_moved_gets_no_commit_from_the_old_job(bot, github, repo, when):
    pull = repo.open_pull({"A.lean": specs("easy")})
    job = bot.start(pull)
    if when == "during the search":
        pull.push(FILES, force=True)
    else:
        github.on("POST", "/createCommitOnBranch", lambda: pull.push(FILES, force=True))
    assert bot.publish(pull, job) is None
    assert pull.checks(job.head_sha)[0].conclusion == "cancelled"
    assert authors(pull) == ["alice"]
    bot.run(pull)
    assert_done_once(bot, pull)


def test_a_pull_request_that_closed_unannounced_gets_nothing(bot, github, pull):
    job = bot.start(pull)
    github.hold()
    pull.close()
    assert bot.publish(pull, job) is None
    assert (authors(pull), pull.comments) == (["alice"], [])


def test_a_suspended_or_uninstalled_app_is_gone(bot, github, pull):
    job = bot.start(pull)
    github.suspended = True
    with pytest.raises(Gone):
        bot.ctx.github.read_token(github.installation)
    github.uninstall()
    with pytest.raises(Gone):
        bot.publish(pull, job)


def test_missed_deliveries_are_fetched_again_once(bot, github, repo):
    url, github.webhook_url = github.webhook_url, None
    pull = repo.open_pull(FILES)
    assert redeliver(bot.ctx) == 1  # The server is still down.
    github.webhook_url = url
    for _ in range(100):  # The missed one is now on the list's second page.
        pull.label("other")
    assert redeliver(bot.ctx) == 1
    assert redeliver(bot.ctx) == 0
    bot.run(pull)
    assert_done_once(bot, pull)


def test_redelivery_reads_no_further_back_than_it_must(bot, github, pull):
    assert redeliver(bot.ctx) == 0
    github.webhook_url = None
    pull.label("other")
    for delivery in github.deliveries:
        delivery.at = time.time() - 2 * 3600
    assert redeliver(bot.ctx) == 0


def test_a_job_is_cancelled_even_if_a_force_push_has_left_no_commit_for_its_check(
    bot, github, pull
):
    job = bot.start(pull)
    github.fail("GET", f"/commits/{job.head_sha}/check-runs", status=422)
    pull.push({"A.lean": specs("easy")}, force=True)
    bot.triage()
    assert not any(rule.times for rule in github.rules)
    old, new = bot.jobs(pull)
    assert (old.state, old.published.closed, new.state) == ("cancelled", True, "queued")
