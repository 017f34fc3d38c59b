"""Well-known programs with full functional specs, proved with no model and past the gate."""

from pathlib import Path

from prover.builtin.policy import SURPRISE
from prover.document.prove import prove_file
from prover.options import Options
from prover.results import Status

CLASSICS = sorted(Path(__file__).with_name("classics").glob("*.lean"))


async def test_most_of_the_classics_are_proved(lean_file):
    left = []
    for path in CLASSICS:
        report = await prove_file(lean_file(path.read_text()), Options(budget=40, jobs=1))
        [result] = report.results
        assert not [a.error for a in result.attempts if SURPRISE in (a.error or "")]
        if result.status == Status.PROVED:
            assert "sorry" not in report.after
        else:
            left.append(path.stem)
    assert len(CLASSICS) == 20
    assert len(left) <= 4, left
