"""The steps of the training queue: the cycle that retrains the model, and the replay."""

import logging

from bot.context import Context
from model.client import Unavailable
from training import replay
from training.cycle import Retrainer
from training.export import NoData
from training.stage import Crashed
from worker import stopping
from worker.lease import Lease

log = logging.getLogger(__name__)


def train(ctx: Context, lease: Lease) -> None:
    """Run a cycle for each audience that is due one. Without a model server, do nothing."""
    retrainer = Retrainer.open(ctx.settings, ctx.store)
    if not retrainer.model.url:
        return
    for audience in retrainer.due():
        try:
            version = lease.run(retrainer.cycle(audience), check=stopping.check)
        except (NoData, Crashed, Unavailable) as error:
            log.warning("No %s model was trained: %s", audience, error)
        else:
            log.info("The model %s is %s: %s", version.name, version.state, version.scores)


def retry_open_goals(ctx: Context, lease: Lease) -> None:
    retrainer = Retrainer.open(ctx.settings, ctx.store)
    proved = lease.run(replay.replay(retrainer), check=stopping.check)
    log.info("The replay proved %d goals that were open.", proved)
