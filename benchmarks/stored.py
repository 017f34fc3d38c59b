"""A second run in a Lake project, beside the first."""

from collections.abc import Iterator

from benchmarks.proving import LAKEFILE, PROVE, inductive, proved
from benchmarks.pulls import COLLATZ
from benchmarks.timing import Bench, Row


def second_run(bench: Bench) -> Iterator[Row]:
    """Ten specs that need a lemma, at the default budget: with one that stays open, and alone."""
    specs = "".join(map(inductive, range(bench.size(10))))
    command = (*PROVE, "Shop.lean", "--budget", str(bench.size(60)))
    for which, text in (("one of them open", specs + COLLATZ), ("all of them proved", specs)):
        bench.write({"lakefile.toml": LAKEFILE, "Shop.lean": text})
        bench.run("lake", "build")
        (first, found), (second, again) = bench.run(*command, "--fresh"), bench.run(*command)
        yield Row(
            f"A second run on unchanged specs, {which}",
            f"{second:.1f} s after {first:.1f} s: {second / first:.2f}",
            "0.1",
            second <= first / 10 and proved(again) == proved(found),
        )
