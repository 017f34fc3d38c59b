"""`web`, `worker` and `beat` on PostgreSQL and Redis, and what they survive."""

import contextlib
import json
import threading
from pathlib import Path

import psutil
import pytest

from tests.services import eventually
from tests.worker.specs import EASY, assert_done_once, assert_main_job_works, conclusions, said

CHANGE = {"App/Specs.lean": EASY}


def gone(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def tries(cluster, job):
    return {step.kind: step.tries for step in cluster.steps(job)}


def test_a_pull_request_gets_its_proofs(cluster, repo, tmp_path):
    assert_main_job_works(cluster, repo, tmp_path)


def test_a_worker_is_killed_during_the_search(cluster, repo):
    pull = repo.open_pull(CHANGE)
    bridge = cluster.freeze_search()
    cluster.kill("worker")
    eventually(lambda: gone(bridge))
    cluster.start("worker")
    assert tries(cluster, cluster.settle(pull)) == {"prove": 2, "publish": 1}
    assert_done_once(pull)
    assert not list((cluster.data / "work").iterdir())


def test_a_worker_is_killed_between_commit_and_comment(cluster, repo):
    killed = threading.Event()

    def kill():
        cluster.kill("worker")
        killed.set()

    pull = repo.open_pull(CHANGE)
    cluster.bridge()
    # The next check run to be made is that of the bot's commit.
    cluster.github.on("POST", rf"{repo.name}/check-runs$", kill)
    assert killed.wait(120)
    assert (len(pull.commits()), pull.comments) == (2, [])
    cluster.start("worker")
    assert tries(cluster, cluster.settle(pull)) == {"prove": 1, "publish": 2}
    assert_done_once(pull)


def test_redis_is_flushed_while_the_job_waits(cluster, repo, redis_server):
    cluster.kill("worker")
    pull = repo.open_pull(CHANGE)
    cluster.start("worker", "--queue", "quick", name="quick")
    eventually(lambda: redis_server.client.llen("search"))
    redis_server.client.flushall()
    # The sweep notices, with no help from a worker that starts.
    eventually(lambda: redis_server.client.llen("search"))
    cluster.kill("quick")
    cluster.start("worker")
    cluster.settle(pull)
    assert_done_once(pull)


def test_postgresql_restarts_during_the_search(cluster, repo, postgres):
    pull = repo.open_pull(CHANGE)
    bridge = cluster.freeze_search()
    postgres.stop()
    eventually(lambda: "was not renewed" in cluster.log.read_text())
    bridge.resume()
    postgres.start()
    cluster.settle(pull)
    assert_done_once(pull)


def test_a_lease_runs_out_under_a_live_worker(cluster, repo):
    pull = repo.open_pull(CHANGE)
    bridge = cluster.freeze_search()
    holder = cluster.holder(bridge)
    holder.suspend()
    cluster.start("worker", "--queue", "search", name="second")
    job = cluster.settle(pull)
    cluster.kill("second")
    logged = len(cluster.log.read_text())
    bridge.resume()
    holder.resume()
    eventually(lambda: "given to another worker" in cluster.log.read_text()[logged:])
    assert [(step.kind, step.tries) for step in cluster.steps(job)] == [
        ("prove", 2),
        ("publish", 1),
    ]
    assert_done_once(pull)


def test_a_force_push_during_the_search(cluster, repo):
    pull = repo.open_pull(CHANGE)
    old, bridge = pull.head, cluster.freeze_search()
    pull.push({"App/Specs.lean": EASY.replace("easy", "renamed")}, force=True)
    eventually(lambda: gone(bridge))
    cluster.settle(pull)
    assert [job.state for job in cluster.jobs(pull)] == ["cancelled", "done"]
    assert conclusions(pull, old) == ["cancelled"]
    assert "renamed" in pull.read("App/Specs.lean")
    assert_done_once(pull)


def test_the_pull_request_is_closed_during_the_search(cluster, repo):
    pull = repo.open_pull(CHANGE)
    bridge = cluster.freeze_search()
    pull.close()
    eventually(lambda: gone(bridge))
    assert cluster.settle(pull).state == "cancelled"
    assert (len(pull.commits()), pull.comments, conclusions(pull)) == (1, [], ["cancelled"])


def test_a_job_that_always_crashes_fails_after_three_tries(cluster, repo):
    def kill_whoever_fetches():
        for git in cluster.descendants("git"):
            with contextlib.suppress(psutil.Error):
                next(p for p in git.parents() if not p.name().startswith("git")).kill()
                return

    cluster.github.on("GET", rf"{repo.name}.git/info/refs", kill_whoever_fetches, times=99)
    pull = repo.open_pull(CHANGE)
    assert cluster.settle(pull).state == "failed"
    assert conclusions(pull) == ["failure"]
    assert "Gave up after 3 tries" in said(pull)
    assert cluster.github.requests.count(("GET", f"/{repo.name}.git/info/refs")) == 3


def test_a_worker_that_is_told_to_stop_hands_its_search_back(cluster, repo):
    pull = repo.open_pull(CHANGE)
    cluster.freeze_search()
    cluster.running["worker"].terminate()
    assert cluster.running["worker"].wait(15) == 0
    cluster.start("worker")
    assert tries(cluster, cluster.settle(pull)) == {"prove": 1, "publish": 1}
    assert_done_once(pull)


def test_the_disk_fills_up_during_the_search(cluster, repo, bwrap, tmp_path):
    cluster.kill("worker")
    (disk := tmp_path / "disk").mkdir()
    small = [bwrap, "--dev-bind", "/", "/", "--size", str(64 * 2**20), "--tmpfs", disk]
    room = {"LEMMABOT_DATA_DIR": str(disk), "LEMMABOT_MIN_FREE_BYTES": "8MiB"}
    worker = cluster.start("worker", launcher=small, **room)
    pull = repo.open_pull(CHANGE)
    cluster.freeze_search()
    ballast = Path(f"/proc/{worker.children()[0].pid}/root{disk}/ballast")
    with pytest.raises(OSError, match="No space left"):
        ballast.write_bytes(bytes(64 * 2**20))
    eventually(lambda: "too full to take a job" in cluster.log.read_text())
    ballast.unlink()
    assert tries(cluster, cluster.settle(pull)) == {"prove": 2, "publish": 1}
    assert_done_once(pull)
    cluster.kill("worker")
    cluster.start("worker")


def test_the_log_is_json_and_holds_no_secret(cluster, repo):
    cluster.settle(repo.open_pull({"README.md": "No Lean here."}))
    log = cluster.log.read_text()
    # Celery prints one plain line from its signal handler.
    lines = [json.loads(line) for line in log.splitlines() if line and "Warm shutdown" not in line]
    assert any(line.get("kind") == "prove" and line["job"] for line in lines)
    assert not any(secret in log for secret in (*cluster.github.tokens, cluster.github.secret))
