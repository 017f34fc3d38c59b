"""Times `lemmabot prove` on modules of a built Lake project, as ratios to `lake lean` on them.

    python -m benchmarks.real FILE...

A copy beside each module gets a theorem with a hole, above its first theorem or its last. Each
command has one core.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.budget import BUDGET, HARD
from benchmarks.proving import PROVE
from benchmarks.timing import Bench, Row, show, use_toolchain
from prover.lean.lake import root_of

EASY = "theorem easy_hole (a b : Nat) (h : a < b) : a + 1 < b + 2 := by\n  sorry\n\n"
# A blank line after which a theorem starts, with or without a docstring.
_PLACE = re.compile(
    r"(?<=\n\n)(?=(?:/--(?:(?!-/).)*-/\n)?(?:@\[[^\n]*\] )?(?:private )?theorem )", re.DOTALL
)


def timings(module: Path) -> Iterator[Row]:
    if not (root := root_of(module)):
        sys.exit(f"{module} is in no Lake project.")
    text, bench = module.read_text(encoding="utf-8"), Bench(root, tiny=False)
    places = [found.start() for found in _PLACE.finditer(text)]
    copy, name = module.with_stem(f"{module.stem}Timed"), f"`{module.name}`"

    def time(theorems: dict[int, str]) -> tuple[float, list[str]]:
        edited = text
        for place in sorted(theorems, reverse=True):
            edited = edited[:place] + theorems[place] + edited[place:]
        copy.write_text(edited, encoding="utf-8")
        options = ("--fresh", "--budget", str(BUDGET), "--jobs", "1")
        seconds, output = bench.run(*PROVE, *options, copy, cores=1)
        return seconds, [result["status"] for result in json.loads(output)["results"]]

    try:
        lean, _ = bench.run("lake", "lean", module, cores=1)
        size = f"{text.count('\n'):,} lines, `lean` {lean:.1f} s"
        for where, place in (("first", places[0]), ("last", places[-1])):
            ours, statuses = time({place: EASY})
            is_met = "proved" in statuses and ours <= 1.5 * lean + 0.5
            what = f"{name} ({size}): an easy hole above its {where} theorem"
            yield Row(what, f"{ours / lean:.2f} times", "1.5 times + 0.5 s", is_met)
        ours, _ = time({places[0]: EASY + HARD.format(n=1), places[-1]: HARD.format(n=2)})
        ratio = ours / (3 * BUDGET + 3 * lean + 5)
        what = f"{name}: an easy hole, and an open one at each end"
        yield Row(what, f"{ratio:.2f} of the budgets + 3 times `lean` + 5 s", "1", ratio <= 1)
    finally:
        copy.unlink(missing_ok=True)


if __name__ == "__main__":
    use_toolchain()
    sys.exit(not show(row for file in sys.argv[1:] for row in timings(Path(file).resolve())))
