import hmac
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from bot.github import App
from bot.github.api import api_url
from bot.web import create_app
from bot.webhooks.delivery import signed
from settings.base import SettingsError
from settings.server import Settings
from store.tables import Step


@pytest.fixture
def send(bot, github):
    def post(body, *, secret=github.secret, app=bot.app, **headers):
        digest = hmac.new(secret.encode(), body, "sha256").hexdigest()
        usual = {
            "X-Hub-Signature-256": f"sha256={digest}",
            "X-GitHub-Event": "pull_request",
            "X-GitHub-Delivery": "one",
        }
        return app.test_client().post("/webhook", data=body, headers=usual | headers)

    return post


@pytest.fixture
def opened(github, repo):
    github.hold()
    repo.open_pull({"A.lean": ""})
    return json.dumps(github.held[0].payload).encode()


def queued(store):
    with store.read() as db:
        return db.scalar(select(func.count(Step.id)))


def test_githubs_published_signature_example():
    digest = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert signed(b"Hello, World!", f"sha256={digest}", "It's a Secret to Everybody")


def test_it_does_not_start_without_a_secret(store):
    with pytest.raises(SettingsError, match="LEMMABOT_WEBHOOK_SECRET"):
        create_app(Settings(webhook_secret=""), store, lambda: None)


def test_a_private_key_on_one_line_works_and_a_path_in_its_place_is_named(github):
    one_line = Settings(**github.settings | {"private_key": github.pem.replace("\n", "\\n")})
    assert App(one_line).login == "lemmabot[bot]"
    with pytest.raises(SettingsError, match="LEMMABOT_PRIVATE_KEY"):
        App(Settings(**github.settings | {"private_key": "/etc/app.pem"}))


def test_a_bad_signature_gets_401(send, opened, store):
    assert send(opened, secret="guess").status_code == 401
    for signature in ("", "sha256=é"):
        assert send(opened, **{"X-Hub-Signature-256": signature}).status_code == 401
    assert queued(store) == 0


def test_a_malformed_body_gets_400_and_does_not_use_up_its_guid(send, opened, store):
    huge_number = opened.replace(b'"number": 1,', b'"number": %d,' % 2**70)
    for body in (b"", b"{", b"\xff", b"[]", b"[" * 10**5, b'{"action": "opened"}', huge_number):
        assert send(body).status_code == 400
    assert send(opened, **{"X-GitHub-Delivery": ""}).status_code == 400
    assert [send(opened).status_code, send(opened).status_code] == [202, 200]
    assert queued(store) == 1


def test_deliveries_that_race_are_each_stored_once(send, opened, store):
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda n: send(opened, **{"X-GitHub-Delivery": n // 2}), range(60))
    assert sorted(reply.status_code for reply in replies) == [200] * 30 + [202] * 30
    assert queued(store) == 30


def test_events_that_do_not_matter_are_not_stored(send, github, repo, store):
    assert send(b'{"zen": "."}', **{"X-GitHub-Event": "ping"}).status_code == 200
    pull = repo.open_pull({"A.lean": ""})
    pull.label("bug")
    pull.comment("Nice.")
    pull.comment("/lemmabot prove", user="other[bot]")
    assert queued(store) == 1


def test_a_form_encoded_delivery(github, repo, bot):
    github.form_encoded = True
    pull = repo.open_pull({"A.lean": ""})
    pull.comment("/lemmabot prove größe")
    assert bot.start(pull).only == "größe"


def test_a_payload_over_the_limit_is_refused_by_name(send, github, store):
    app = create_app(Settings(**github.settings, max_payload_bytes=1024), store, lambda: None)
    reply = send(b" " * 1025, app=app)
    assert reply.status_code == 413
    assert "1.0KiB (LEMMABOT_MAX_PAYLOAD_BYTES)" in reply.text


def test_without_its_database_it_says_so_and_github_counts_a_failure(send, opened, bot, store):
    assert bot.app.test_client().get("/healthz").text == "ok\n"
    with store.engine.begin() as connection:
        connection.exec_driver_sql("DROP TABLE steps")
        connection.exec_driver_sql("ALTER TABLE jobs RENAME TO lost")
    assert send(opened).status_code == 503
    assert bot.app.test_client().get("/healthz").status_code == 503


@pytest.mark.parametrize(
    ("web", "api"),
    [
        ("https://github.com", "https://api.github.com"),
        ("https://acme.ghe.com/", "https://api.acme.ghe.com"),
        ("https://git.acme.test:8443", "https://git.acme.test:8443/api/v3"),
    ],
)
def test_api_roots(web, api):
    assert api_url(web) == api
