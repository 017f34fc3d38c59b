"""What a maintainer sees."""

from dataclasses import replace

import pytest

from bot.config import PATH
from bot.publishing.publisher import Publisher
from tests.bot.harness import authors, results_for, specs, summary, unresolved

BOT = "lemmabot[bot]"


def test_proofs_are_committed_and_the_rest_is_explained(bot, repo):
    pull = repo.open_pull({"A.lean": specs("long", "false", "hard", "data", "easy")})
    examined = pull.head
    sha = bot.run(pull)

    assert pull.commits()[1:] == [(BOT, "Prove long, easy")]
    assert pull.read("A.lean").count("sorry") == 3
    assert "### lemmabot: 1 refuted, 1 open, 2 proved, 1 skipped" in summary(pull)
    assert f"**Proved** and committed in {sha[:7]}: `long`, `easy`" in summary(pull)
    assert "only the axioms `propext`" in summary(pull)
    refuted, still_open = pull.review_comments
    assert (refuted.line, still_open.line) == (5, 8)
    assert "`false` is false for `n = 0`." in refuted.body
    assert "theorem step : P" in still_open.body
    assert "theorem base : 0 = 0" in still_open.body
    assert "theorem hard : True := by\n  exact step" in still_open.body
    for commit, lines in ((examined, [5, 11]), (sha, [7, 13])):
        [check] = pull.checks(commit)
        assert check.conclusion == "failure"
        assert check.details_url.startswith("https://lemmabot.test/jobs/1?key=")
        assert [note["start_line"] for note in check.annotations] == lines
    assert len(bot.jobs(pull)) == 1


@pytest.mark.parametrize(
    ("name", "settings", "conclusion"),
    [
        ("easy", "", "success"),
        ("hard", "", "neutral"),
        ("hard", "fail_on: [refuted, open]", "failure"),
        ("false", "fail_on: []", "neutral"),
    ],
)
def test_the_conclusion_follows_the_settings(bot, repo, name, settings, conclusion):
    repo.push({PATH: settings})
    pull = repo.open_pull({"A.lean": specs(name)})
    bot.run(pull)
    assert [check.conclusion for check in pull.checks()] == [conclusion]


def test_the_check_goes_from_queued_through_progress_to_its_end(bot, repo):
    pull = repo.open_pull({"A.lean": "def one := 1\n"})
    job = bot.start(pull)
    [check] = pull.checks()
    assert check.status == "queued"
    publisher = Publisher(bot.ctx, job)
    publisher.progress(1, 3)
    publisher.progress(2, 3)
    assert (check.status, check.title) == ("in_progress", "Searching: 1 of 3 done")
    bot.publish(pull, job)
    Publisher(bot.ctx, job).progress(3, 3)
    assert (check.conclusion, check.title) == ("success", "Nothing to prove")
    assert pull.comments == pull.reviews == []


def test_threads_last_across_pushes_until_their_spec_is_settled(bot, repo):
    pull = repo.open_pull({"A.lean": specs("false", "hard")})
    bot.run(pull)
    pull.push({"A.lean": "-- moved down\n" + specs("false", "hard")})
    bot.run(pull)
    assert (len(pull.reviews), len(unresolved(pull))) == (1, 2)

    pull.push({"A.lean": specs("hard")})
    bot.run(pull)
    assert [comment.resolved for comment in pull.review_comments] == [True, False]
    assert "lemmabot: 1 open" in summary(pull)

    pull.push({"A.lean": specs("false", "hard")})
    bot.run(pull)
    assert [comment.resolved for comment in pull.review_comments] == [True, False, False]


def test_a_spec_hidden_by_a_compile_error_keeps_its_thread(bot, repo):
    pull = repo.open_pull({"A.lean": specs("hard")})
    bot.run(pull)
    pull.push({"A.lean": "import Missing\n"})
    job = bot.start(pull)
    found = bot.search(pull, job)
    found.files[0].errors.append("unknown module prefix 'Missing'")
    bot.publish(pull, job, found)
    assert len(unresolved(pull)) == 1
    assert "unknown module prefix" in summary(pull)
    [check] = pull.checks()
    assert (check.title, check.conclusion) == ("1 file not examined", "failure")


def test_in_a_locked_conversation_the_check_says_it_all(bot, github, repo):
    pull = repo.open_pull({"A.lean": specs("hard")})
    github.fail("POST", "/(reviews|comments)$", status=403, times=2)
    bot.run(pull)
    assert pull.comments == pull.reviews == []
    assert "theorem step : P" in pull.checks()[0].summary


def test_a_thread_that_a_person_resolved_returns_only_if_its_goal_changes(bot, repo):
    pull = repo.open_pull({"A.lean": specs("hard")})
    bot.run(pull)
    pull.review_comments[0].resolved = True
    pull.push({"B.lean": ""})
    bot.run(pull)
    assert unresolved(pull) == []
    pull.push({"A.lean": specs("hard").replace("True", "1 = 1")})
    bot.run(pull)
    assert len(unresolved(pull)) == 1


def test_past_thirty_comments_the_rest_are_annotations_and_refuted_specs_come_first(bot, repo):
    names = [f"hard_{n}" for n in range(140)]
    pull = repo.open_pull({"A.lean": specs(*names, "false")})
    for _ in range(2):
        bot.run(pull)
        assert len(pull.review_comments) == 30
        assert "is false" in pull.review_comments[0].body
        assert len(pull.checks()[0].annotations) == 112
        pull.push({"B.lean": pull.head})


def test_a_hole_outside_the_diff_is_an_annotation(bot, repo):
    text = "\n" * 10 + specs("hard", "leans")
    repo.push({"A.lean": "def f := 1" + text})
    pull = repo.open_pull({"A.lean": "def f := 2" + text})
    bot.run(pull)
    assert pull.reviews == []
    still_open, conditional = pull.checks()[0].annotations
    assert still_open["start_line"] == 12
    assert "theorem step : P" in still_open["message"]
    assert "+  exact hard" in conditional["raw_details"]
    assert "+  exact hard" in summary(pull)


def test_comments_that_github_cannot_place_do_not_sink_the_others(bot, repo):
    repo.push({"B.lean": specs("hard_b")})
    pull = repo.open_pull({"A.lean": specs("hard_a")})
    job = bot.start(pull)
    found = bot.search(pull, job)
    files = [*found.files, results_for("B.lean", specs("hard_b"))]
    bot.publish(pull, job, replace(found, files=files, hunks=found.hunks | {"B.lean": [range(9)]}))
    assert [comment.path for comment in pull.review_comments] == ["A.lean"]
    assert [note["path"] for note in pull.checks()[0].annotations] == ["B.lean"]


@pytest.mark.parametrize("why", ["`mode` is `suggest`", "in a fork", "protected branch"])
def test_proofs_that_cannot_be_committed_are_suggested(bot, repo, why):
    repo.push({PATH: "mode: suggest" if "mode" in why else ""})
    text = specs("easy", "long")
    pull = repo.open_pull({"A.lean": text}, fork="fork" in why)
    if "protected" in why:
        repo.protected.add(pull.branch)
    assert bot.run(pull) is None
    assert authors(pull) == ["alice"]
    assert why in summary(pull)
    assert pull.checks()[0].conclusion == "neutral"

    pull.apply_suggestions()
    assert pull.read("A.lean") == results_for("A.lean", text).after
    bot.run(pull)
    assert unresolved(pull) == []
    assert "Nothing to prove" in summary(pull)


def test_a_deleted_fork_is_still_a_fork(bot, repo):
    pull = repo.open_pull({"A.lean": specs("easy")}, fork=True)
    pull.fork_deleted = True
    assert bot.start(pull).fork


def test_an_outdated_suggestion_is_replaced(bot, repo):
    pull = repo.open_pull({"A.lean": specs("easy", "long")}, fork=True)
    bot.run(pull)
    pull.push({"A.lean": specs("easy", "long").replace("long : True", "long : 1 = 1")})
    bot.run(pull)
    assert [comment.resolved for comment in pull.review_comments] == [False, True, False]
    pull.apply_suggestions()
    assert "sorry" not in pull.read("A.lean")


def test_report_mode_shows_proofs_but_offers_no_change(bot, repo):
    repo.push({PATH: "mode: report"})
    pull = repo.open_pull({"A.lean": specs("easy", "false")})
    bot.run(pull)
    assert authors(pull) == ["alice"]
    assert [comment.suggestion for comment in pull.review_comments] == [None]
    assert "-  sorry\n+  trivial" in summary(pull)


def test_repairs_long_proofs_and_proofs_from_sorry_are_only_suggested(bot, repo):
    repo.push({PATH: "max_proof_lines: 1"})
    pull = repo.open_pull({"A.lean": specs("easy", "broken", "long", "leans")})
    bot.run(pull)
    assert pull.commits()[-1] == (BOT, "Prove easy")
    assert pull.read("A.lean").count("sorry") == 3
    for why in ("no longer compiles", "`max_proof_lines` is 1", "follows from `hard`"):
        assert why in summary(pull)
    pull.apply_suggestions()
    assert "sorry" not in pull.read("A.lean")


def test_a_checked_text_with_a_forbidden_proof_in_it_is_not_committed(bot, repo):
    text = specs("easy", "broken")
    pull = repo.open_pull({"A.lean": text})
    job = bot.start(pull)
    bot.publish(pull, job, replace(bot.search(pull, job), files=[results_for("A.lean", text)]))
    assert authors(pull) == ["alice"]
    assert "checked together with `broken`" in summary(pull)


@pytest.mark.parametrize("how", ["revert", "reset"])
def test_a_proof_that_a_person_undid_is_never_committed_again(bot, repo, how):
    pull = repo.open_pull({"A.lean": specs("easy")})
    before = pull.head
    bot.run(pull)
    if how == "revert":
        pull.push({"A.lean": specs("easy")})
    else:
        pull.reset(before)
    assert bot.run(pull) is None
    assert "was undone" in summary(pull)
    pull.push({"A.lean": specs("easy", "easy_too")})
    bot.run(pull)
    assert pull.commits()[-1] == (BOT, "Prove easy_too")
    pull.comment("/lemmabot prove")
    assert bot.run(pull) is None


def test_a_summary_of_long_symbols_fits_githubs_limit_in_bytes(bot, repo):
    pull = repo.open_pull({"A.lean": specs(*(f"hard_{n}" for n in range(60)))})
    job = bot.start(pull)
    found = bot.search(pull, job)
    for result in found.files[0].results:
        result.open_goals = ["∀𝒜" * 40_000]
    bot.publish(pull, job, found)
    assert "did not fit" in pull.checks()[0].summary
    assert summary(pull).count("```") % 2 == 0


def test_only_the_bots_own_summary_is_edited(bot, repo):
    pull = repo.open_pull({"A.lean": specs("hard")})
    forged = pull.comment("<!-- lemmabot:summary --> mine", user="mallory")
    for n in range(100):
        pull.comments.append(replace(forged, id=n, body="chatter"))
    for _ in range(2):
        bot.run(pull)
        pull.push({"B.lean": pull.head})
    assert forged.body.endswith("mine")
    assert [comment.user for comment in pull.comments].count(BOT) == 1


def test_a_spec_that_was_not_examined_fails_the_check_and_says_why(bot, repo):
    pull = repo.open_pull({"A.lean": specs("data")})
    job = bot.start(pull)
    outcome = bot.search(pull, job)
    [result] = outcome.files[0].results
    result.unexamined, result.reason = True, "there was no time to try it"
    bot.publish(pull, job, outcome)
    [check] = pull.checks()
    assert (check.conclusion, len(check.annotations)) == ("failure", 1)
    assert "was not examined. There was no time to try it." in summary(pull)
