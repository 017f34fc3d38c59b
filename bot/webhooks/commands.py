"""`/lemmabot` commands in comments."""

import re

from bot.github import Gone, Refused, retried
from bot.markdown import code
from bot.publishing.publisher import reason_to_stop
from bot.webhooks.schedule import RETRY_FACTOR, STOPPED, Schedule
from prover.document import hints

_USING = re.compile(r"(?:^|\s+)using(?:\s+|$)", re.IGNORECASE)
USAGE = (
    "Not started. Write `/lemmabot prove NAME using foo, bar`, with the names of up to "
    f"{hints.MAX_NAMES} lemmas or definitions."
)
HELP = f"""\
| Command | Effect |
| --- | --- |
| `/lemmabot prove` | Search again for all that is open. |
| `/lemmabot prove NAME` | Search for one declaration, even if this pull request leaves it alone. |
| `/lemmabot prove NAME using foo, bar` | The same, and try these lemmas or definitions first. |
| `/lemmabot retry` | Search again with {RETRY_FACTOR} times the last budget. |
| `/lemmabot stop` | Stop the search, until the next push. |
| `/lemmabot help` | Show this list. |

They need write access. The label `lemmabot:skip` keeps lemmabot off a pull request, and \
`.github/lemmabot.yml` holds the repository's settings."""


def run(schedule: Schedule) -> None:
    """Carry out the command in the schedule's event, if its sender has write access."""
    event = schedule.event
    if not schedule.repo.may_write(event.sender):
        # A reply would let anyone make the bot fill the timeline.
        _react(schedule, "confused")
        return
    verb, *arguments = event.command.split(maxsplit=1) or ["help"]
    name, *using = _USING.split("".join(arguments), maxsplit=1)
    name, hint = name.strip("`"), "".join(using).strip()
    match verb.lower(), name:
        case "help", _:
            _reply(schedule, HELP)
        case "stop", _:
            schedule.stop(STOPPED)
            _acknowledge(schedule, "+1", "Stopped.")
        case "prove" | "retry", _ if reason := reason_to_stop(schedule.pull):
            _reply(schedule, f"Not started. {reason}")
        case "prove" | "retry", _ if using and (not name or hints.read([f"use {hint}"]).unread):
            _reply(schedule, USAGE)
        case "prove" | "retry" as action, _:
            _acknowledge(schedule, "eyes", "Queued. The check shows the progress.")
            schedule.request(only=name or None, using=hint, larger=action == "retry")
        case _:
            _reply(schedule, f"{code(verb)} is not a command.\n\n{HELP}")


def _acknowledge(schedule: Schedule, reaction: str, words: str) -> None:
    if not _react(schedule, reaction):
        _reply(schedule, words)


@retried
def _react(schedule: Schedule, reaction: str) -> bool:
    """Put a reaction on the command's comment. False if GitHub refuses it."""
    event, repo = schedule.event, schedule.repo
    path = f"{repo.path}/{event.comment_kind}/comments/{event.comment_id}/reactions"
    try:
        repo.api.post(path, content=reaction)
    except Refused, Gone:
        return False
    return True


@retried
def _reply(schedule: Schedule, text: str) -> None:
    marker, number = f"<!-- lemmabot:reply:{schedule.event.comment_id} -->", schedule.pull.number
    if schedule.repo.comment_by(schedule.ctx.github.login, number, marker) is None:
        schedule.repo.add_comment(number, f"{marker}\n{text}")
