"""What every part of the bot works with."""

from dataclasses import dataclass
from functools import cached_property

from bot.github import App
from store.database import Store
from store.settings import Settings


@dataclass(frozen=True)
class Context:
    settings: Settings
    store: Store

    @cached_property
    def github(self) -> App:
        return App(self.settings)
