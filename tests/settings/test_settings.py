import pytest

from settings.base import SettingsError
from settings.server import Settings


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("LEMMABOT_ENV_FILE", str(tmp_path / "lemmabot.env"))
    return tmp_path / "lemmabot.env"


def test_the_environment_wins_over_a_file_saved_on_windows(file, monkeypatch):
    lines = ["LEMMABOT_APP_ID=5", "LEMMABOT_PORT=1", "LEMMABOT_MAX_CACHE_BYTES=2GiB"]
    file.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    monkeypatch.setenv("LEMMABOT_PORT", "2")
    monkeypatch.setenv("LEMMABOT_ALLOWED_HOSTS", "GitLab.com, codeberg.org")
    settings = Settings.load()
    assert (settings.app_id, settings.port, settings.max_cache_bytes) == (5, 2, 2**31)
    assert settings.hosts == {"github.com", "gitlab.com", "codeberg.org"}


def test_a_wrong_or_missing_value_is_named(file):
    with pytest.raises(SettingsError, match="Not set: LEMMABOT_APP_ID"):
        Settings.load().require("app_id", "port", advice="")
    file.write_text("LEMMABOT_MAX_HOLES=many")
    with pytest.raises(SettingsError, match="LEMMABOT_MAX_HOLES"):
        Settings.load()
