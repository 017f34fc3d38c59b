from bot.publishing.outcome import Outcome
from store import jobs
from tests.bot.harness import results_for, specs


def queued(bot, repo):
    pull = repo.open_pull({"A.lean": specs("easy")}, user="bob")
    bot.triage()
    group = repo.enqueue(pull)
    bot.triage(times=2)
    return pull, group


def of_group(bot, repo, group):
    with bot.store.read() as db:
        return jobs.of_group(db, repo.id, group["head_sha"])


def test_a_group_gets_a_check_and_no_commit_or_comment(bot, repo):
    pull, group = queued(bot, repo)
    [job], [check] = of_group(bot, repo, group), pull.checks(group["head_sha"])
    assert (check.status, job.people, job.base_ref) == ("queued", ["bob"], "main")
    assert bot.publish(pull, job, Outcome(files=[results_for("A.lean", specs("easy"))])) is None
    assert (check.conclusion, pull.comments, pull.review_comments) == ("neutral", [], [])

    repo.emit("check_run", "rerequested", check_run=check.facts())
    bot.triage()
    assert [run.status for run in pull.checks(group["head_sha"])] == ["completed", "queued"]


def test_a_group_that_leaves_the_queue_is_cancelled(bot, repo):
    pull, group = queued(bot, repo)
    repo.dequeue(group)
    bot.triage()
    assert [job.state for job in of_group(bot, repo, group)] == ["cancelled"]
    assert [run.conclusion for run in pull.checks(group["head_sha"])] == ["cancelled"]
    assert [job.state for job in bot.jobs(pull)] == ["queued"]
