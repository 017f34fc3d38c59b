"""Puts prompts to a model: cuts them to its window, counts tokens, and notes what went wrong."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakKeyDictionary

from model.checking import Draft, Exchange
from model.client import Sampler, TooLong, Unavailable
from model.prompts import Mode, Prompts, transcript
from model.usage import Usage
from prover.search.node import State
from prover.search.tree import Tree
from settings.model import ModelSettings

SMALLEST_SHARE = 1 / 8


class NoReply(Exception):
    """A budget is used up, or the server is unavailable."""


class Asker:
    """Samples replies within the token budgets. One instance serves all the searches of a job."""

    def __init__(self, sampler: Sampler, settings: ModelSettings) -> None:
        self.usage = Usage()
        self.failures: Counter[str] = Counter()
        self._sampler, self._settings = sampler, settings
        self._prompts = Prompts(settings.templates)
        self._spent: WeakKeyDictionary[Tree, int] = WeakKeyDictionary()
        self._answered = self._cut_off = False
        self._share = 1.0
        """Of the estimated room for a prompt, the part that the server has not refused."""

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.failures:
            when = " part of the time" if self._answered else ""
            notes.append(f"The model was unavailable{when}: {self.failures.most_common()[0][0]}.")
        elif self._cut_off and not self._answered:
            notes.append("The model was unavailable: no reply came within the time budget.")
        if self._settings.job_tokens - self.usage.tokens < self._settings.samples:
            notes.append(f"The model's budget of {self._settings.job_tokens} tokens was used up.")
        return notes

    @asynccontextmanager
    async def ask(self, mode: Mode, exchange: Exchange, draft: Draft) -> AsyncIterator[list[str]]:
        """Fill in the exchange's prompt, and sample replies to it.

        The block removes each reply that it has checked. The others are recorded as unchecked.
        """
        stage = mode.stage
        replies: list[str] = []
        try:
            try:
                await self._sample(mode, exchange, draft, replies)
            except Unavailable as error:
                self.failures[str(error)] += 1
                exchange.record(stage, None, str(error))
            except asyncio.CancelledError:
                if exchange.node.state == exchange.tree.root.state == State.OPEN:
                    self._cut_off = True
                exchange.record(stage, None, "the search ended before the reply came")
                raise
            if not replies:
                raise NoReply
            yield replies
        finally:
            for reply in replies:
                exchange.record(stage, reply, "the search had no more need of the reply")

    async def _sample(
        self, mode: Mode, exchange: Exchange, draft: Draft, replies: list[str]
    ) -> None:
        """Add to `replies` until there are enough, since some servers ignore `n`."""
        settings, tree = self._settings, exchange.tree
        splits = mode is Mode.DECOMPOSE
        temperature = settings.decompose_temperature if splits else settings.complete_temperature
        window = await self._sampler.window()
        limit = min(settings.decompose_tokens if splits else settings.complete_tokens, window // 2)
        while (n := settings.samples - len(replies)) and (left := self._left(tree)) >= n:
            share = self._share
            if not replies:
                room = int((window - limit) * share)
                exchange.problem, messages = self._prompts.fit(
                    room, mode, exchange.problem, draft.text, draft.remarks
                )
                exchange.prompt = transcript(messages)
            try:
                found = await self._sampler.sample(
                    messages, n=n, temperature=temperature, tokens=min(limit, left // n)
                )
            except TooLong:
                if share <= SMALLEST_SHARE:
                    raise
                self._share = min(self._share, share / 2)
                continue
            self._spent[tree] = self._spent.get(tree, 0) + found.usage.tokens
            self.usage += found.usage
            self._answered = True
            replies += found.replies

    def _left(self, tree: Tree) -> int:
        for_goal = self._settings.goal_tokens - self._spent.get(tree, 0)
        return min(for_goal, self._settings.job_tokens - self.usage.tokens)
