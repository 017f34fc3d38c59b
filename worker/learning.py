"""The steps of the training queue: the cycle that retrains the model, and the replay."""

import logging

from bot.context import Context
from model.client import Unavailable
from settings.training import TrainSettings
from training import replay
from training.cycle import School
from training.export import NoData
from training.stage import Crashed
from worker import stopping
from worker.lease import Lease

log = logging.getLogger(__name__)


def train(ctx: Context, lease: Lease) -> None:
    school = School.open(ctx.settings, ctx.store)
    for audience in school.due() if school.model.url else []:
        try:
            version = lease.run(school.cycle(audience), check=stopping.check)
        except (NoData, Crashed, Unavailable) as error:
            log.warning("No %s model was trained: %s", audience, error)
        else:
            log.info("The model %s is %s: %s", version.name, version.state, version.scores)


def retry_open_goals(ctx: Context, lease: Lease) -> None:
    school = School.open(ctx.settings, ctx.store)
    proved = lease.run(replay.replay(school), check=stopping.check)
    log.info("The replay proved %d goals that were open.", proved)


def intervals() -> dict[str, float]:
    """The seconds between steps, by kind."""
    settings = TrainSettings.load()
    return {"train": settings.cycle_interval, "replay": settings.replay_interval}
