"""One file's part in a run, over all the passes that it takes."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from prover.results import FileReport, Result, Status


@dataclass(eq=False)
class Work:
    shown: Path
    path: Path
    """Resolved."""
    text: str
    report: FileReport | None = None
    failure: str | None = None
    announced: set[tuple[int, str]] = field(default_factory=set)

    @property
    def results(self) -> list[Result]:
        return self.report.results if self.report else []

    @property
    def after(self) -> str:
        return self.report.after if self.report else self.text

    def having(self, status: Status) -> list[Result]:
        return [result for result in self.results if result.status is status]

    def update(self, later: FileReport) -> None:
        """Take a later pass's report, with the effort of both. A pass cut short loses nothing."""
        if self.report and _proved(later) < _proved(self.report):
            return
        earlier = {place(result): result for result in self.results}
        results = [_merge(earlier.get(place(result)), result) for result in later.results]
        self.report = replace(later, results=results)


def place(result: Result) -> tuple[int, str]:
    return result.line, result.key


def _proved(report: FileReport) -> int:
    return sum(result.status is Status.PROVED for result in report.results)


def _merge(earlier: Result | None, later: Result) -> Result:
    if earlier is None:
        return later
    lost = earlier.status is Status.REFUTED or later.status is Status.SKIPPED
    if lost and Status.PROVED not in (earlier.status, later.status):
        return earlier
    return replace(
        later,
        attempts=earlier.attempts + later.attempts,
        seconds=earlier.seconds + later.seconds,
        trees=earlier.trees if later.replayed else later.trees or earlier.trees,
        replayed=earlier.replayed and later.replayed,
    )
