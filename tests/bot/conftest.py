import shutil

import pytest

from tests.bot.harness import Bot


@pytest.fixture
def bot(github, store):
    running = Bot(github, store)
    yield running
    running.server.stop()


@pytest.fixture
def repo(github, bot):
    return github.create_repo("acme/specs", {"README.md": "Specs\n"})


@pytest.fixture
async def browser():
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        chromium = shutil.which("chromium") or shutil.which(playwright.chromium.executable_path)
        if not chromium:
            pytest.skip("needs `chromium` on PATH, or `playwright install chromium`")
        yield await playwright.chromium.launch(executable_path=chromium)
