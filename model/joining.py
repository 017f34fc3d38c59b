"""Adds a model to a run of the prover."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from model.client import Adapter, Client
from model.policy import ModelPolicy
from prover.options import Options
from settings.model import ModelSettings


@asynccontextmanager
async def joined(
    options: Options,
    settings: ModelSettings,
    *,
    adapter: Adapter | None = None,
    tenant: str | None = None,
) -> AsyncIterator[Options]:
    """`options` with the model's policy, or as they are if no server is set."""
    if not settings.url:
        yield options
        return
    async with Client(settings, adapter=adapter, tenant=tenant) as client:
        yield replace(options, policies=[*options.policies, ModelPolicy(client, settings)])
