"""Which events start and stop jobs."""

import pytest
from sqlalchemy import select

from bot.config import PATH
from prover.results import Status
from store.tables import Step
from tests.bot.harness import authors, specs, summary, unresolved


@pytest.fixture
def pull(repo):
    return repo.open_pull({"A.lean": specs("hard")})


def states(bot, pull):
    bot.triage()
    return [job.state for job in bot.jobs(pull)]


def test_a_push_cancels_the_running_job(bot, pull):
    old = bot.start(pull)
    pull.push({"A.lean": specs("easy")})
    assert states(bot, pull) == ["cancelled", "queued"]
    assert pull.checks(old.head_sha)[0].conclusion == "cancelled"
    assert bot.publish(pull, old) is None
    assert pull.comments == []


def test_the_skip_label_silences_the_bot(bot, pull):
    pull.label("lemmabot:skip")
    pull.push({"A.lean": specs("easy")})
    assert states(bot, pull) == []
    assert pull.checks() == pull.comments == []
    pull.unlabel("lemmabot:skip")
    assert states(bot, pull) == ["queued"]
    pull.label("lemmabot:skip")
    assert states(bot, pull) == ["cancelled"]


def test_drafts_wait_unless_asked_for(bot, repo):
    waits, asked = (repo.open_pull({"A.lean": specs(name)}, draft=True) for name in "ab")
    asked.comment("/lemmabot prove")
    assert (states(bot, waits), states(bot, asked)) == ([], ["queued"])
    waits.mark_ready()
    assert states(bot, waits) == ["queued"]
    repo.push({PATH: "drafts: true"})
    assert states(bot, repo.open_pull({"A.lean": ""}, draft=True)) == ["queued"]


def test_settings_come_from_the_base_branch_and_the_budget_is_capped(bot, repo):
    repo.push({".github/lemmabot.yaml": "budget: 5000"})
    job = bot.start(repo.open_pull({PATH: "axioms: [anything]"}))
    assert (job.settings["budget"], job.settings["axioms"]) == (600, [])
    assert "600 seconds" in job.notes[0]


def test_a_mistake_in_the_settings_fails_the_check_until_it_is_mended(bot, repo):
    repo.push({PATH: "drafts: false\nbugdet: 5\n"})
    pull = repo.open_pull({"A.lean": specs("easy")})
    assert states(bot, pull) == ["failed"]
    [check] = pull.checks()
    assert check.conclusion == "failure"
    assert "line 2: `bugdet` is not a setting. Did you mean `budget`?" in check.summary
    repo.push({PATH: "budget: 5"})
    pull.rerun()
    assert bot.run(pull) == pull.head


def test_commands_need_write_access(bot, repo, pull):
    bot.run(pull)
    repo.roles |= {"tria": "triage", "mai": "maintain"}
    for user in ("stranger", "tria"):
        comment = pull.comment("/lemmabot retry", user=user)
        assert states(bot, pull) == ["done"]
        assert comment.reactions == ["confused"]
    comment = pull.comment("Hm.\r\n/lemmabot prove `«a b».c`\r\n", user="mai")
    job = bot.start(pull)
    assert (comment.reactions, job.only, job.fresh) == (["eyes"], "«a b».c", True)


def test_a_command_can_name_lemmas_to_use(bot, pull):
    pull.comment("/lemmabot prove `t` using `foo`, Bar.baz")
    bot.triage()
    job = bot.jobs(pull)[-1]
    assert (job.only, job.published.using) == ("t", "`foo`, Bar.baz")


def test_each_retry_has_a_larger_budget_up_to_the_cap(bot, pull):
    for _ in range(3):
        bot.run(pull)
        pull.comment_on("A.lean", 2, "/lemmabot retry")
    assert [job.settings["budget"] for job in bot.jobs(pull)] == [60, 240, 600]


def test_stop_holds_until_the_next_push(bot, pull):
    bot.start(pull)
    comment = pull.comment("/lemmabot stop")
    pull.announce("opened")
    assert states(bot, pull) == ["cancelled"]
    assert (comment.reactions, pull.checks()[0].conclusion) == (["+1"], "cancelled")
    pull.push({"B.lean": ""})
    assert states(bot, pull) == ["cancelled", "queued"]


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("/lemmabot help", "| `/lemmabot stop` |"),
        ("/lemmabot prove t using a; b", "Not started. Write"),
        ("/lemmabot prove using a", "Not started. Write"),
        ("/lemmabot @team", "`@team` is not a command"),
        ("> /lemmabot help\n```\n/lemmabot help\n```\nsee /lemmabot help", None),
    ],
)
def test_replies(bot, pull, text, reply):
    pull.comment(text)
    bot.triage(times=2)
    assert [reply in comment.body for comment in pull.comments[1:]] == ([True] if reply else [])


def test_a_command_is_acknowledged_in_words_if_reactions_are_refused(bot, github, pull):
    github.fail("POST", "/reactions", status=403)
    pull.comment("/lemmabot prove")
    bot.triage()
    assert "Queued" in pull.comments[-1].body


@pytest.mark.parametrize("suite", [False, True])
def test_rerun_works_on_the_bots_own_commit(bot, repo, suite):
    pull = repo.open_pull({"A.lean": specs("easy", "hard")})
    bot.run(pull)
    pull.rerun(suite=suite)
    bot.run(pull)
    assert [job.fresh for job in bot.jobs(pull)] == [False, True]
    assert len(unresolved(pull)) == 1
    assert "1 proof committed earlier" in summary(pull)


def test_the_bot_never_answers_its_own_commit_with_another(bot, repo):
    pull = repo.open_pull({"A.lean": specs("easy", "hard")})
    bot.run(pull)
    pull.close()
    pull.reopen()
    assert states(bot, pull) == ["done"]

    pull.comment("/lemmabot prove")
    bot.start(pull)
    pull.close()
    bot.triage()
    pull.reopen()
    job = bot.start(pull)
    found = bot.search(pull, job)
    found.files[0].results[0].status = Status.PROVED
    bot.publish(pull, job, found)
    assert authors(pull) == ["alice", "lemmabot[bot]"]
    assert "already lemmabot's" in summary(pull)


def test_merging_and_visibility_are_recorded(bot, repo):
    pull = repo.open_pull({"A.lean": specs("easy")})
    bot.run(pull)
    pull.close(merged=True)
    bot.triage()
    repo.make_private()
    assert [(job.merged, job.private) for job in bot.jobs(pull)] == [(True, True)]


def test_removing_the_app_orders_its_data_erased(github, store, repo):
    repo.remove_from_installation()
    github.uninstall()
    with store.read() as db:
        assert [(step.kind, step.payload) for step in db.scalars(select(Step))] == [
            ("erase", {"installation_id": 77, "repository_id": repo.id}),
            ("erase", {"installation_id": 77, "repository_id": None}),
        ]
