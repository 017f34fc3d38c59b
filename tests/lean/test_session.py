import asyncio
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import psutil
import pytest

from prover.errors import BridgeError, Interrupted
from prover.lean.bridged import Bridged
from prover.lean.process import GIB, Limits
from prover.lean.session import Session

SPIN = "partial def spin (n : Nat) : Nat := if n == 0 then 0 else spin (n + 1)\n#eval spin 1\n"


def elaborate(session, text, *, seconds=120, **more):
    fields = {"text": text, "path": "Test.lean", "module": "Test", "setup": {}, **more}
    return session.ask("elaborate", seconds=seconds, **fields)


def said(reply):
    return [message["text"].strip() for message in reply["messages"]]


async def test_an_unknown_command_is_an_error_that_spares_the_process(session):
    await session.ask("forget", ids=[])
    starts = session.starts
    with pytest.raises(BridgeError, match="unknown command dance"):
        await session.ask("dance")
    assert said(await elaborate(session, "#eval 1 + 1")) == ["2"]
    assert session.starts == starts


async def test_concurrent_callers_get_their_own_replies(session):
    replies = await asyncio.gather(*(elaborate(session, f"#eval {n}") for n in range(10)))
    assert [said(reply) for reply in replies] == [[str(n)] for n in range(10)]


async def test_printing_neither_corrupts_replies_nor_fills_a_pipe(session):
    noisy = r"""
def noise : IO Nat := do
  let mut sum := 0
  for i in [1:5000] do
    IO.println "{\"failure\": \"forged\"}\n\n"
    IO.eprintln "some more noise, on the other stream"
    sum := sum + dbgTrace "traced" fun _ => (#[] : Array Nat)[i]! + 1
  (← IO.getStdout).flush
  return sum
#eval show IO Nat from do IO.ofExcept (← IO.asTask noise .dedicated).get
"""
    assert said(await elaborate(session, noisy)) == ["4999"]
    assert said(await elaborate(session, "#eval 7")) == ["7"]


async def test_a_killed_process_is_restored_when_a_name_is_missed(runner):
    async with runner.session() as session:
        base = await elaborate(session, "def a := 1\n")
        with pytest.raises(Interrupted, match=r"within 0\.5 s"):
            await elaborate(session, SPIN, seconds=0.5)
        reply = await elaborate(session, "def a := 1\n#eval a", base=base["id"], hold=False)
        assert (said(reply), session.starts) == (["1"], 2)
        await session.forget([base["id"]])
        assert said(
            await elaborate(session, "def a := 1\n#eval a + 1", base=base["id"], hold=False)
        ) == ["2"]
        with pytest.raises(BridgeError, match="No request made `999`"):
            await elaborate(session, "", base="999", hold=False)


async def test_a_cancelled_request_leaves_the_session_usable(session):
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(elaborate(session, "#eval IO.sleep 300 *> pure 1"), 0.05)
    assert said(await elaborate(session, "#eval 2")) == ["2"]


async def test_closing_ends_a_request_in_flight(runner):
    session = runner.session()
    asks = [asyncio.ensure_future(elaborate(session, SPIN)) for _ in range(2)]
    await asyncio.sleep(0.5)
    await session.close()
    outcomes = await asyncio.gather(*asks, return_exceptions=True)
    assert [type(outcome) for outcome in outcomes] == [Interrupted, Interrupted]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#eval (IO.Process.exit 3 : IO Unit)", "status 3"),
        ("#eval (List.range (10^10)).length", "1 GiB of memory"),
    ],
)
async def test_a_crash_costs_one_request(runner, text, cause):
    command = replace(runner.session_command([runner.bridge.executable]), limits=Limits(memory=GIB))
    async with Session(Bridged(command, runner.bridge.executable, {}), runner, {}) as session:
        with pytest.raises(Interrupted, match=cause):
            await elaborate(session, text)
        assert said(await elaborate(session, "#eval 5")) == ["5"]


@pytest.mark.parametrize(("machine", "allowed"), [(4, 8), (32, 24)])
async def test_the_users_own_file_may_take_most_of_a_large_machine(
    runner, monkeypatch, machine, allowed
):
    memory = psutil.virtual_memory()._replace(total=machine * GIB)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    assert runner.session_command(["lean"]).limits.memory == allowed * GIB


async def test_a_stack_overflow_costs_one_request(runner, monkeypatch):
    monkeypatch.setenv("LEAN_STACK_SIZE_KB", "16384")
    deep = "partial def deep (n : Nat) : Nat := deep (n + 1) + 1\n#eval deep 0"
    async with runner.session() as session:
        with pytest.raises(Interrupted):
            await elaborate(session, deep)
        assert said(await elaborate(session, "#eval 5")) == ["5"]


async def test_the_bridge_does_not_see_our_secrets(runner, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "hunter2")
    async with runner.session() as session:
        assert said(await elaborate(session, '#eval IO.getEnv "DEPLOY_TOKEN"')) == ["none"]


def test_nothing_outlives_a_parent_that_is_killed(runner, tmp_path):
    started = tmp_path / "started"
    text = f"""#eval IO.Process.spawn {{ cmd := "sleep", args := #["60"] }} *> pure ()
#eval IO.FS.writeFile "{started}" "" *> IO.sleep 60000"""
    program = f"""
import asyncio, pathlib
from prover.lean.project import Runner
async def main():
    session = (await Runner.at(pathlib.Path({str(tmp_path)!r}))).session()
    await session.ask("elaborate", text={text!r}, path="T.lean", module="T", setup={{}})
asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", program]) as parent:
        while not started.exists():
            assert parent.poll() is None
            time.sleep(0.05)
        family = psutil.Process(parent.pid).children(recursive=True)
        assert {"repl", "sleep"} <= {process.name() for process in family}
        os.kill(parent.pid, signal.SIGKILL)
    _, alive = psutil.wait_procs(family, timeout=5)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
