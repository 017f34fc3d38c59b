import asyncio
import os
import stat
import sys

import pytest
from typer.testing import CliRunner

from bot.github import App
from bot.registration.manifest import Registration
from bot.registration.web import create_app
from cli.main import app as cli
from prover.errors import InputError
from settings.server import Settings

PUBLIC = "https://lemmabot.test"


@pytest.fixture
def env_file(tmp_path, monkeypatch):
    monkeypatch.setenv("LEMMABOT_ENV_FILE", str(tmp_path / "lemmabot.env"))
    return tmp_path / "lemmabot.env"


async def test_the_manifest_flow_in_a_browser(github, browser, env_file, request):
    env_file.write_bytes(b"\xef\xbb\xbfLEMMABOT_MAX_BUDGET=90\r\nLEMMABOT_PUBLIC_URL=old")
    options = ["--public-url", PUBLIC, "--github-url", github.url, "--org", "acme", "--no-browser"]
    process = await asyncio.create_subprocess_exec(
        *[sys.executable, "-m", "cli", "setup", *options],
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
        cwd=request.config.rootpath,
        env=os.environ,
    )
    try:
        page = await browser.new_page()
        await page.goto((await process.stdout.readline()).decode().split()[1])
        assert f"{PUBLIC}/webhook" in await page.inner_text("main")
        await page.get_by_role("button").click()
        install = await page.get_by_role("link", name="install the App").get_attribute("href")
        printed = (await asyncio.wait_for(process.communicate(), 60))[0].decode()
    finally:
        if process.returncode is None:
            process.kill()

    assert process.returncode == 0
    assert install == f"{github.url}/github-apps/lemmabot/installations/new"
    assert ("POST", "/organizations/acme/settings/apps/new") in github.requests
    assert stat.S_IMODE(env_file.stat().st_mode) == 0o600
    settings = Settings.load()
    assert (settings.max_budget, settings.public_url) == (90, PUBLIC)
    assert settings.webhook_secret.get_secret_value() == github.secret
    assert settings.operator_token
    assert not any(secret in printed for secret in settings.secrets())
    assert App(settings).read_token(github.installation) in github.tokens
    assert "workflows" not in github.permissions


def test_a_wrong_state_or_code_saves_nothing(github, env_file):
    registration = Registration(github_url=github.url, public_url=PUBLIC, path=env_file)
    client = create_app(registration, print).test_client()
    assert client.get("/").status_code == 403
    assert client.get("/registered?code=x&state=guess").status_code == 403
    assert "did not hand over" in client.get(f"/registered?code=x&state={registration.state}").text
    assert not env_file.exists()


@pytest.mark.parametrize(
    ("url", "saved", "message"),
    [
        ("http://localhost:8000", "", "cannot reach localhost"),
        ("lemmabot.test", "", "must look like"),
        (PUBLIC, "LEMMABOT_APP_ID=7", "--force"),
    ],
)
def test_what_cannot_work_is_refused_before_it_begins(env_file, url, saved, message):
    env_file.write_text(saved)
    with pytest.raises(InputError, match=message):
        CliRunner().invoke(cli, ["setup", "--public-url", url], catch_exceptions=False)
