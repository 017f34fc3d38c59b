"""Acts on a stored event. Handling one twice does no more than handling it once."""

from bot.context import Context
from bot.publishing.publisher import reason_to_stop
from bot.webhooks import commands, merge_queue
from bot.webhooks.events import Event
from bot.webhooks.schedule import Schedule
from store.tables import Step


def handle(ctx: Context, step: Step) -> None:
    event = Event.model_validate(step.payload)
    origin = f"event:{step.id}"
    if event.kind in ("group", "ungroup"):
        merge_queue.follow(ctx, event, origin)
        return
    if event.sender == ctx.github.login:
        return  # The echo of the bot's own commit, whose job gives it a check.
    schedule = Schedule(ctx, event, origin)
    if event.kind == "command":
        commands.run(schedule)
    elif event.kind == "pull":
        schedule.follow()
    elif not reason_to_stop(schedule.pull):
        # GitHub shows Re-run only to people with write access.
        schedule.request()
