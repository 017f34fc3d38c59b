import socket
from dataclasses import replace

import pytest

from prover.errors import Interrupted
from prover.lean import process
from prover.lean.process import Command, Limits
from prover.lean.project import Source
from prover.lean.sandbox import Sandbox
from tests.lean.test_session import elaborate, said


@pytest.fixture
def sandbox(bwrap, write_tree):
    folder = write_tree({"job/.git/config": "token", "job/own": "mine", "other/secret": "hunter2"})
    return Sandbox(bwrap=bwrap, root=folder / "job")


def probes(folder, port):
    """Lean code that tries its luck, and says which tries came off."""
    return f"""
def tries : List (String × IO Bool) := [
  ("read own", return (← IO.FS.readFile "{folder}/job/own") == "mine"),
  ("write own", IO.FS.writeFile "{folder}/job/new" "" *> pure true),
  ("variable", return (← IO.getEnv "WORKER_SECRET").isSome),
  ("read outside", return (← IO.FS.readFile "{folder}/other/secret") == "hunter2"),
  ("write outside", IO.FS.writeFile "{folder}/other/new" "" *> pure true),
  ("read git", return (← IO.FS.readFile "{folder}/job/.git/config") == "token"),
  ("connect", return (← IO.Process.output
    {{ cmd := "bash", args := #["-c", "echo > /dev/tcp/127.0.0.1/{port}"] }}).exitCode == 0)]
#eval show IO Unit from do
  for (name, act) in tries do
    if ← act <|> pure false then IO.println name
"""


async def test_lean_code_reaches_only_its_own_folder(runner, sandbox, tmp_path, monkeypatch):
    monkeypatch.setenv("WORKER_SECRET", "hunter2")
    file, free = sandbox.root / "Probe.lean", replace(runner, folder=sandbox.root)
    with socket.create_server(("127.0.0.1", 0)) as server:
        file.write_text(probes(tmp_path, server.getsockname()[1]))
        confined = await replace(free, sandbox=sandbox).run("lean", file)
        assert confined.stdout.splitlines() == ["read own", "write own"]
        assert not (tmp_path / "other/new").exists()

        async with (await Source.lone(file, sandbox=sandbox)).session() as session:
            assert said(await elaborate(session, file.read_text())) == ["read own"]

        # The probes do work where nothing stops them.
        assert len((await free.run("lean", file)).stdout.splitlines()) == 7


async def test_other_processes_are_out_of_sight(sandbox):
    listed = await process.run(sandbox.confine(Command(["ls", "/proc"], sandbox.root, {})))
    assert [name for name in listed.stdout.split() if name.isdigit()] == ["1", "2"]


@pytest.mark.parametrize(
    ("script", "limits", "cause"),
    [
        ("setsid sleep 60 & sleep 60", Limits(seconds=0.3), "0.3 s"),
        ("yes", Limits(output=2**20), "1 MiB of output"),
        ("head -c 1G /dev/zero | tail; sleep 60", Limits(memory=2**27), "GiB of memory"),
    ],
)
async def test_a_command_is_stopped_at_its_limits(sandbox, script, limits, cause):
    command = replace(sandbox, limits=limits).confine(
        Command(["sh", "-c", script], sandbox.root, {})
    )
    with pytest.raises(Interrupted, match=cause):
        await process.run(command)
