"""Times each feature as users call it, at its usual size and at ten times that.

    python -m benchmarks.speed [--tiny] [GROUP...]

Prints a Markdown table, and exits with 1 if a target is missed. It needs a quiet Linux machine.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from benchmarks import (
    asking,
    budget,
    deliveries,
    export,
    importers,
    pages,
    premises,
    proving,
    pulls,
    refuter,
    stored,
)
from benchmarks.timing import Bench, Row, show, use_toolchain

GROUPS: dict[str, Callable[[Bench], Iterable[Row]]] = {
    "start-up": proving.start_up,
    "holes": proving.many_holes,
    "modules": proving.many_modules,
    "importers": importers.preview,
    "long-file": budget.long_file,
    "second-run": stored.second_run,
    "jobs": proving.jobs,
    "memory": proving.memory,
    "refuter": refuter.trials,
    "premises": premises.selection,
    "review": pulls.review,
    "no-spec": pulls.no_spec,
    "webhook": pulls.webhook,
    "second-push": pulls.second_push,
    "workers": pulls.workers,
    "worker-memory": pulls.worker_memory,
    "deliveries": deliveries.stream,
    "pages": pages.pages,
    "export": export.export,
    "model": asking.with_a_model,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--tiny", action="store_true", help="only show that it runs")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - GROUPS.keys():
        parser.error(f"no group is called {min(unknown)}")
    use_toolchain()
    is_met = show(_rows(arguments.groups or GROUPS, tiny=arguments.tiny))
    return int(not is_met and not arguments.tiny)


def _rows(groups: Iterable[str], *, tiny: bool) -> Iterator[Row]:
    for name in groups:
        with tempfile.TemporaryDirectory() as folder:
            yield from GROUPS[name](Bench(Path(folder), tiny))


if __name__ == "__main__":
    sys.exit(main())
