"""GitHub's manifest flow: describing the App to GitHub, and saving the secrets that come back."""

import os
import secrets
import tempfile
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import dotenv
import yaml

from bot.github.api import Api
from prover.errors import InputError

MANIFEST = Path(__file__).parents[2] / "app.yaml"


@dataclass(frozen=True, kw_only=True)
class Registration:
    github_url: str
    public_url: str
    path: Path
    """The settings file."""
    name: str | None = None
    organization: str | None = None
    public: bool = False
    state: str = field(default_factory=lambda: secrets.token_urlsafe(24))

    def __post_init__(self) -> None:
        address = urlsplit(self.public_url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise InputError("The public URL must look like https://lemmabot.example.com.")
        if address.path.strip("/") or address.query:
            raise InputError("The public URL must be a host with no path.")
        if _is_loopback(address.hostname):
            raise InputError(
                f"GitHub cannot reach {address.hostname}. Give this server's public address, "
                "or that of a tunnel to it."
            )

    def manifest(self, redirect_url: str) -> dict[str, Any]:
        manifest: dict[str, Any] = yaml.safe_load(MANIFEST.read_bytes())
        return manifest | {
            "name": self.name or manifest["name"],
            "public": self.public or manifest["public"],
            "url": self.public_url,
            "hook_attributes": {"url": f"{self.public_url}/webhook", "active": True},
            "redirect_url": redirect_url,
        }

    @property
    def form_url(self) -> str:
        owner = f"/organizations/{quote(self.organization, safe='')}" if self.organization else ""
        return f"{self.github_url}{owner}/settings/apps/new?state={self.state}"

    def finish(self, code: str) -> str:
        """Trade GitHub's code for the App's secrets and save them. Returns where to install it."""
        app = Api(self.github_url).post(f"/app-manifests/{quote(code, safe='')}/conversions")
        values = {
            "GITHUB_URL": self.github_url,
            "PUBLIC_URL": self.public_url,
            "APP_ID": str(app["id"]),
            "PRIVATE_KEY": app["pem"],
            "WEBHOOK_SECRET": app["webhook_secret"],
        }
        _save(self.path, {f"LEMMABOT_{name}": value for name, value in values.items()})
        return f"{app['html_url']}/installations/new"


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.split(".")[-1] == "localhost"


def _save(path: Path, values: dict[str, str]) -> None:
    """Update the settings file in one step. At no time can another user read it."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_text(path.read_text("utf-8-sig") if path.exists() else "", "utf-8")
        if not dotenv.dotenv_values(draft).get("LEMMABOT_OPERATOR_TOKEN"):
            values = values | {"LEMMABOT_OPERATOR_TOKEN": secrets.token_urlsafe(32)}
        for name, value in values.items():
            dotenv.set_key(draft, name, value)
        draft.chmod(0o600)
        os.replace(draft, path)
