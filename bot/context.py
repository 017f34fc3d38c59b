"""The settings, the database and the GitHub client, which every part of the bot needs."""

from dataclasses import dataclass
from functools import cached_property

from bot.github import App
from settings.server import Settings
from store.database import Store


@dataclass(frozen=True)
class Context:
    settings: Settings
    store: Store

    @cached_property
    def github(self) -> App:
        return App(self.settings)
