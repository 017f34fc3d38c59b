import json
import os
import pty
import signal
import subprocess

import psutil
import pytest

from cli.main import COMMANDS
from tests.projects import project
from tests.run.test_files import EASY, HARD

FALSE = "theorem wrong (a b : Nat) : a - b + b = a := by\n  sorry\n"


def test_help_loads_no_command(lemmabot):
    status, out, imported = lemmabot("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert status == 0 and all(name in out for name in COMMANDS)
    assert not any(f" {heavy}\n" in imported for heavy in ("asyncio", "rich", "pydantic"))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(lemmabot, name):
    status, out, _ = lemmabot(name, "--help")
    assert status == 0 and out.startswith(f"Usage: lemmabot {name} ")


def test_without_write_it_prints_a_diff_that_applies(lemmabot, write_tree):
    folder = write_tree({"A.lean": EASY + "\n" + FALSE.rstrip()})
    status, out, _ = lemmabot("prove", "A.lean", "--budget", 10)
    assert status == 1
    assert "refuted  wrong" in out and "Fails for a := 0, b := 1" in out
    assert (folder / "A.lean").read_text().count("sorry") == 2
    subprocess.run(["git", "apply"], cwd=folder, input=out, text=True, check=True)
    assert (folder / "A.lean").read_text().count("sorry") == 1


def test_json_only_and_write(lemmabot, write_tree):
    folder = write_tree({"A.lean": '#eval IO.println "noise"\n' + EASY + FALSE})
    status, out, imported = lemmabot(
        "prove", ".", "--json", "--write", "--only", "easy", env={"PYTHONPROFILEIMPORTTIME": "1"}
    )
    [result] = json.loads(out)["results"]
    wanted = {"file": "A.lean", "line": 2, "declaration": "easy", "status": "proved"}
    assert status == 0 and result.items() >= wanted.items()
    assert {"reason", "counterexample", "disproof", "open_goals", "seconds"} <= result.keys()
    assert (folder / "A.lean").read_text().count("sorry") == 1
    assert not any(f" {heavy}\n" in imported for heavy in ("torch", "sqlalchemy", "openai"))


@pytest.mark.parametrize(
    ("content", "arguments", "cause"),
    [
        (b"", ["Gone.lean"], "Gone.lean does not exist"),
        (b"\n-- caf\xe9\n", ["A.lean"], "A.lean is not UTF-8 (line 2)"),
        (b"import Nowhere\n", ["A.lean"], "Nowhere"),
        (EASY.encode(), ["A.lean", "--only", "eazy"], "No declaration named `eazy`"),
    ],
)
def test_bad_input_gets_one_line(lemmabot, tmp_path, content, arguments, cause):
    (tmp_path / "A.lean").write_bytes(content)
    status, out, errors = lemmabot("prove", *arguments, "--json")
    assert (status, errors.count("\n")) == (2, 1) and cause in errors
    assert cause in json.loads(out)["failures"][0]


def test_ctrl_c_at_a_terminal_keeps_proofs_and_leaves_no_process(start, write_tree):
    folder, (terminal, theirs) = write_tree({"A.lean": EASY + "\n" + HARD}), pty.openpty()
    arguments = ("prove", "A.lean", "--write", "--budget", 600, "--jobs", 1)
    with start(*arguments, stderr=theirs, env={"TERM": "xterm"}) as process:
        os.close(theirs)
        screen = b""
        while b"hard  A.lean:6" not in screen:
            screen += os.read(terminal, 4096)
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        out = process.communicate()[0]
    os.close(terminal)
    assert process.returncode == 1 and "1 proved, 1 open" in out
    assert (folder / "A.lean").read_text().count("sorry") == 1
    assert family and not any(child.is_running() for child in family)


def test_without_a_terminal_each_result_is_printed_as_it_comes(start, write_tree):
    write_tree({"A.lean": EASY + "\n" + HARD})
    with start("prove", "A.lean", "--json", "--budget", 600, "--jobs", 1) as process:
        first = process.stderr.readline()
        still_searching = process.poll() is None
        process.send_signal(signal.SIGINT)
        out = process.communicate()[0]
    assert first == "proved   easy  (A.lean:1)\n" and still_searching
    assert json.loads(out)["results"][0]["status"] == "proved"


def test_holes_that_lean_cannot_read_are_not_taken_for_success(lemmabot, tmp_path):
    (tmp_path / "A.lean").write_bytes(b"def a := 1\r\rtheorem t : True := by\r  sorry\r")
    status, out, _ = lemmabot("prove", "A.lean", "--json")
    assert status == 1 and json.loads(out)["compile_errors"]


def test_a_line_picks_its_declaration(lemmabot, write_tree):
    write_tree({"A.lean": FALSE + "\n" + EASY + "#check nothing\n"})
    status, out, _ = lemmabot("prove", "A.lean:5:2", "--json")
    assert (status, [each["declaration"] for each in json.loads(out)["results"]]) == (0, ["easy"])
    status, _, errors = lemmabot("prove", "A.lean:3")
    assert status == 2 and "No declaration at A.lean:3 has a hole" in errors


def test_the_diff_is_out_before_importers_are_built_and_outlives_ctrl_c(start, write_tree):
    slow = "import App.A\n#eval IO.sleep 600000\n"
    folder = write_tree(project("App", {"A": EASY, "Slow": slow}))
    with start("prove", ".", "--write") as process:
        while "Building with the proofs" not in (line := process.stderr.readline()):
            assert line
        process.send_signal(signal.SIGINT)
        while "Ctrl-C again" not in (line := process.stderr.readline()):
            assert line
        process.send_signal(signal.SIGINT)
        out = process.communicate()[0]
    assert (process.returncode, (folder / "App/A.lean").read_text()) == (130, EASY)
    subprocess.run(["git", "apply"], cwd=folder, input=out, text=True, check=True)
