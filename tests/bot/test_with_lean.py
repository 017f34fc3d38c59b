"""What the bot commits and offers for the real prover's results must compile."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from bot.config import RepoSettings
from bot.links import job_url
from bot.publishing.outcome import Outcome
from bot.publishing.plan import Rules, plan
from bot.publishing.summary import markdown
from prover.document.prove import prove_file
from prover.options import Options
from store import verdicts
from tests.bot.harness import summary

TEXT = """\
def size : List Nat → Nat
  | [] => 0
  | _ :: xs => size xs + 1

/-- 𝒜 comment with ``` in it. -/
theorem size_append (xs ys : List Nat) : size (xs ++ ys) = size xs + size ys := by
  sorry

theorem both (a b : Nat) : a ≤ a + b ∧ b ≤ a + b := ⟨sorry, sorry⟩ -- two holes

theorem broken (a b : Nat) : a + b = b + a := by
  exact Nat.mul_comm a b

theorem wrong (a b : Nat) : a - b + b = a := sorry

opaque hash' : Nat → Nat

theorem hard (n : Nat) : n + 0 = n ∧ hash' n = n := by
  sorry"""


@pytest.mark.parametrize(("fork", "ending"), [(False, "\n"), (True, "\r\n")])
async def test_commits_and_suggestions_compile(bot, repo, lean_file, fork, ending):
    text = TEXT.replace("\n", ending)
    pull = repo.open_pull({"A.lean": text}, fork=fork)
    job = bot.start(pull)
    options = Options(budget=5, repair=True, hold=Rules.of(job).holds)
    report = replace(await prove_file(lean_file(text), options), path=Path("A.lean"))
    outcome = Outcome(files=[report], hunks={"A.lean": repo.hunks(pull.head, "A.lean")})
    bot.publish(pull, job, outcome)
    assert "1 refuted, 1 open, 3 proved" in summary(pull)
    assert "Nat.mul_comm" in pull.read("A.lean")
    assert sum(bool(c.suggestion) for c in pull.review_comments) == (3 if fork else 1)

    pull.apply_suggestions()
    disproof = re.search(r"```lean\n(example .*?)```", pull.review_comments[0].body, re.DOTALL)[1]
    source = lean_file(f"{pull.read('A.lean')}\n\n{disproof}", "Applied.lean")
    done = await source.runner.run("lean", str(source.path))
    assert done.code == 0, done.stdout
    assert done.stdout.count("sorry") == 2

    with bot.store.write() as db:
        verdicts.save(db, job, report)
    pages = bot.app.test_client()
    page = pages.get(f"{job_url(bot.settings, job.id)}&spec=1").text
    assert "Proof tree" in page
    assert "valid" in page

    local = markdown(plan(outcome, RepoSettings()))
    assert "`size_append` is proved.\n\nThe proof:" in local
    assert "<details>" not in local
