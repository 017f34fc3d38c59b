import asyncio
import os

import pytest

from prover import files
from prover.errors import InputError
from prover.lean.sandbox import Sandbox
from prover.options import Options
from prover.results import Result, Started
from prover.run import passes, prove
from tests.lean.test_session import SPIN

pytestmark = pytest.mark.usefixtures("runner")

EASY = "theorem easy (a b : Nat) : a + b = b + a := by\n  sorry\n"
HARD = """\
def step (n : Nat) : Nat := if n % 2 = 0 then n / 2 else 3 * n + 1

theorem hard (n : Nat) (h : 0 < n) : ∃ k, Nat.repeat step k n = 1 := by
  sorry
"""


async def test_easy_results_of_all_files_come_first(write_tree, monkeypatch):
    monkeypatch.setattr(passes, "QUICK_SECONDS", 0.9)
    folder, events = write_tree({"A.lean": HARD, "B.lean": EASY}), []
    report = await prove([folder], Options(budget=2), on_event=events.append)
    settled = [(e.declaration, e.status) for e in events if isinstance(e, Result)]
    assert settled == [("easy", "proved"), ("hard", "open")]
    assert [result.declaration for result in report.results] == ["hard", "easy"]


async def test_stopping_keeps_what_was_found(write_tree):
    folder, stop = write_tree({"A.lean": EASY, "B.lean": HARD, "C.lean": EASY}), asyncio.Event()

    def listen(event):
        if isinstance(event, Started) and event.declaration == "hard":
            stop.set()

    report = await prove([folder], Options(budget=600, write=True, stop=stop), on_event=listen)
    assert report.written == [folder / "A.lean"]
    assert report.unreached == [folder / "C.lean"]
    assert report.exit_code == 1


async def test_a_deadline_ends_the_search(write_tree):
    many = "".join(f"namespace N{n}\n{HARD}end N{n}\n" for n in range(20))
    report = await prove([write_tree({"A.lean": many})], Options(budget=600, deadline=1.5))
    assert (report.stopped, report.exit_code) == (True, 1)


async def test_a_deadline_ends_an_elaboration_that_never_would(write_tree):
    file = write_tree({"A.lean": SPIN + EASY}) / "A.lean"
    report = await prove([file], Options(deadline=1))
    assert (report.unreached, report.exit_code) == ([file], 1)


async def test_a_file_that_was_edited_meanwhile_is_left_alone(write_tree):
    file = write_tree({"A.lean": EASY}) / "A.lean"

    def edit(event):
        if isinstance(event, Result):
            file.write_text(EASY + "-- mine\n")

    report = await prove([file], Options(budget=5, write=True), on_event=edit)
    assert file.read_text() == EASY + "-- mine\n"
    assert "edited during the run" in report.failures[file]


async def test_a_sandboxed_run_follows_no_link_out(write_tree, bwrap):
    folder = write_tree({"job/README": "", "Secret.lean": EASY})
    (folder / "job/A.lean").symlink_to(folder / "Secret.lean")
    sandbox = Sandbox(bwrap=bwrap, root=folder / "job")
    report = await prove([folder / "job"], Options(), sandbox=sandbox)
    assert report.files == []
    assert "leads out of the repository" in report.failures[folder / "job/A.lean"]


def test_replacing_keeps_links_and_modes_and_leaves_no_litter(write_tree):
    folder = write_tree({"Real.lean": "\ufeffold\r\n"})
    (folder / "Real.lean").chmod(0o640)
    (link := folder / "Link.lean").symlink_to("Real.lean")
    assert files.find([folder]) == [link]
    files.replace(link, files.read(link), "\ufeffnew\r\n")
    assert link.is_symlink() and link.read_bytes() == b"\xef\xbb\xbfnew\r\n"
    assert link.stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir(folder)) == ["Link.lean", "Real.lean"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("Gone.lean", "does not exist"), ("notes.txt", "not a .lean"), (".lake/A.lean", "inside")],
)
def test_paths_that_cannot_be_meant(write_tree, name, cause):
    with pytest.raises(InputError, match=cause):
        files.find([write_tree({"notes.txt": "", ".lake/A.lean": ""}) / name])
