"""The parts of a worker that need no Lean."""

import json
import logging
import random
import subprocess
from datetime import timedelta

from sqlalchemy import select, update

from server import logs
from settings.server import Settings
from store import deliveries, retention, verdicts
from store.columns import now
from store.tables import Delivery, StoredAttempt
from tests.store.rows import add_job, attempt, report
from tests.worker.deployment import LEMMABOT, Deployment
from worker import splitting


def test_every_file_is_in_one_part_and_small_families_stay_whole():
    chance = random.Random(0)
    for _ in range(200):
        upstream = {}
        for file in range(chance.randint(0, 12)):
            direct = chance.sample(range(file), min(file, chance.choice([0, 0, 1, 2])))
            upstream[file] = {*direct, *(far for near in direct for far in upstream[near])}
        parts = splitting.divide(list(upstream), upstream.get, size=3)
        assert sorted(file for part in parts for file in part) == list(upstream)
        assert all(upstream[file] <= set(part) for part in parts for file in part)


def test_a_large_family_is_cut_up():
    parts = splitting.divide(range(40), lambda file: {0} - {file}, size=2)
    assert [len(part) for part in parts] == [8] * 5


def test_trimming_keeps_valid_attempts_and_the_newest_failed_ones(any_store):
    tried = [attempt(node=n, valid=n == 0) for n in range(6)]
    with any_store.write() as db:
        verdicts.save(db, add_job(db), report(attempts=tried))
        deliveries.receive(db, "old", "ping")
        db.execute(update(Delivery).values(received_at=now() - timedelta(days=9)))
        deliveries.receive(db, "new", "ping")

    def left(**limits):
        retention.trim(any_store, **limits)
        with any_store.read() as db:
            assert db.scalars(select(Delivery.guid)).all() == ["new"]
            return sorted(db.scalars(select(StoredAttempt.node)))

    assert left(keep_days=1, max_failed_attempts=3) == [0, 3, 4, 5]
    assert left(keep_days=0, max_failed_attempts=3) == [0]


def test_secrets_do_not_reach_the_log(github, capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)
    logs.configure(Settings(**github.settings, database_url="postgresql://me:hunter2@db/x"))
    secrets = [github.secret, github.pem.strip(), "ghs_4242_eyJa.eyJb.c-d", "hunter2"]
    try:
        raise ValueError(" and ".join(secrets))
    except ValueError:
        logging.getLogger("test").exception("With %s", secrets[2])
    logging.captureWarnings(False)
    line = json.loads(capsys.readouterr().err)
    assert line["event"] == "With [secret]"
    assert line["exception"].endswith("ValueError: " + " and ".join(["[secret]"] * 4))


def test_the_commands_refuse_to_start_without_what_they_need(github, tmp_path):
    def refusal(command, **environ):
        env = Deployment(github, tmp_path).environ | environ
        done = subprocess.run([*LEMMABOT, command], env=env, capture_output=True, text=True)
        assert done.returncode == 2
        return done.stderr

    (broken := tmp_path / "bwrap").write_text("#!/bin/sh\nexit 1\n")
    broken.chmod(0o755)
    assert "sandbox does not start" in refusal("worker", PATH=f"{tmp_path}:/usr/bin:/bin")
    assert "LEMMABOT_WEBHOOK_SECRET" in refusal("serve", LEMMABOT_WEBHOOK_SECRET="")
