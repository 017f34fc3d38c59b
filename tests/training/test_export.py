"""What may be learned by whom, and what is held out."""

import json

import pytest

from model.context import Background
from model.material import MATERIAL, Material, Stated
from model.prompts import Prompts
from prover.errors import InputError
from prover.results import Status
from prover.search.proof import Helper, Lemma, Proof
from store import jobs, learning, verdicts
from store.learning import Audience
from tests.store import rows
from training.dataset import Folder, read_goals
from training.export import NoData, export


def stated(name):
    return Stated(Lemma(name, f": claim_{name}"), f"⊢ claim_{name}", name)


def add(db, name, *lemmas, status=Status.PROVED, attempts=(), data=False, **job):
    material = Material(Background(), stated(name), tuple(map(stated, lemmas)), False)
    helpers = tuple(Helper(stated(lemma).lemma, "omega") for lemma in lemmas)
    report = rows.report(
        declaration=name,
        key=name,
        status=status,
        data=data,
        proofs=[Proof(f"simp [{', '.join(lemmas)}]", helpers)],
        material=[MATERIAL.dump_python(material, mode="json")],
        attempts=list(attempts),
    )
    verdicts.save(db, rows.add_job(db, **job), report)


@pytest.fixture
def exported(any_store, tmp_path):
    def run(audience=None, held_out=1e-9):
        with any_store.read() as db:
            out = tmp_path / "out"
            export(db, audience or Audience(), out, templates=Prompts(), held_out=held_out)
        return Folder.exported(out)

    return run


def names(file):
    return {goal.stated.lemma.name for goal in read_goals(file)}


def test_private_code_and_unmerged_forks_are_kept_out(any_store, exported):
    with any_store.write() as db:
        add(db, "open_source")
        add(db, "ours", private=True, repository_id=11)
        add(db, "theirs", private=True, installation_id=2, repository_id=12)
        add(db, "quotes_ours", saw_private=True)
        add(db, "unmerged", fork=True, number=8)
        add(db, "pushed_away", fork=True, number=9, head_sha="c" * 40)
        add(db, "merged", fork=True, number=9)
        jobs.mark_merged(db, 10, 9, "a" * 40)
    assert names(exported().pool) == {"open_source", "merged"}
    data = exported(Audience(1))
    assert names(data.pool) == {"open_source", "merged", "ours", "quotes_ours"}
    assert "theirs" not in data.completions.read_text()
    assert {folder.name[:2] for folder in data.projects.iterdir()} == {"10", "11"}


def test_no_lemma_of_a_held_out_goal_is_trained_on(any_store, exported):
    with any_store.write() as db:
        for n in [*range(40), *range(40)]:
            add(db, f"root{n}", f"own{n}", f"shared{n // 2}")
    data = exported(held_out=0.3)
    held = [goal.declaration.removeprefix("root") for goal in read_goals(data.held_out)]
    assert 4 < len(held) == len(set(held)) < 20
    taught = "".join(f.read_text() for f in (data.pool, data.decompositions, data.completions))
    for n in map(int, held):
        for name in (f"root{n}", f"own{n}", f"shared{n // 2}"):
            assert f"claim_{name} " not in taught and f'claim_{name}"' not in taught
    assert len(lines := data.completions.read_text().splitlines()) == len(set(lines)) > 20


def test_a_failure_becomes_a_fix_and_an_open_goal_teaches_nothing(any_store, exported):
    failed = rows.attempt(goal=": claim_a", script="rfl", valid=False, error="not by rfl")
    with any_store.write() as db:
        add(db, "a", attempts=[failed])
        add(db, "b", status=Status.OPEN)
        assert learning.new_attempts(db, Audience(), None) == 1
        assert [lines for _, _, lines in learning.open_goals(db, 5)] == [{1}]
    data = exported()
    prove, fix = map(json.loads, data.completions.read_text().splitlines())
    assert "⊢ claim_a" in prove["prompt"][1]["content"] and names(data.pool) == {"a", "b"}
    assert "}: not by rfl" in fix["prompt"][1]["content"]
    assert "SEARCH\n  rfl\n=======\n  simp []\n" in fix["completion"][0]["content"]


def test_a_spec_above_missing_data_teaches_nothing(any_store, exported):
    with any_store.write() as db:
        add(db, "a")
        add(db, "b", status=Status.OPEN, data=True)
    assert names(exported().pool) == {"a"}


def test_an_empty_store_and_a_folder_in_the_way(any_store, exported, tmp_path):
    with pytest.raises(NoData, match="train collect"):
        exported()
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "summary.json").write_text("{}")
    (tmp_path / "out" / "thesis.tex").write_text("precious")
    with pytest.raises(InputError, match="in the way"):
        exported()
