"""However a file is laid out, only its holes change and the result compiles."""

import random
import re

import pytest

from prover.document.elaborate import elaborate
from prover.document.gate import Candidate
from prover.document.prove import prove_file
from prover.document.sharing import merge_helpers
from prover.document.text import Patch, apply
from prover.options import Options
from prover.results import Edit
from prover.search.proof import Helper, Lemma, Proof
from tests.document.checks import lean, only_holes_changed, replay

# A leading tab is one level of indentation. `~` is a space that may hold a comment, `^` one that
# may become a line break, and `$` the end of a line that may get a comment.
TEMPLATE = """\
theorem whole (N : Nat) : N ≤ N + 1 :=^sorry$
/-- Says sorry. -/
@[simp] theorem block (N : Nat) : N < N + 2 := by^sorry$
theorem pair (N : Nat) : N ≤ N + 2 ∧ N ≤ N + 3 :=~⟨sorry,~by admit⟩$
theorem argument (N : Nat) : N ≤ N + 4 :=~Nat.le_of_lt~sorry$
theorem arms : ∀ N : Nat, N ≤ N + N$
\t| 0 =>^sorry$
\t| _ + 1 => by^exact sorry$
theorem steps (N : Nat) : N ≤ N + 5 ∧ N ≤ N + 6 ∧ N ≤ N + 7 := by$
\thave H : N < N + 5 := by^sorry$
\trefine ⟨Nat.le_of_lt H, ?_, ?_⟩$
\tsorry$
\tskip;~sorry$
theorem chain (N : Nat) : N < N + 8 :=$
\tcalc$
\t\tN ≤ N + 1 :=^sorry$
\t\t_ < N + 8 := by^sorry$
def slot (N : Nat) : Fin (N + 1) where$
\tisLt :=^sorry$
\tval := N$
"""
HOLES = {
    "whole": 1,
    "block": 1,
    "pair": 2,
    "argument": 1,
    "arms": 2,
    "steps": 3,
    "chain": 2,
    "slot": 1,
}
HELPER = Helper(Lemma("pass_on", "{p : Prop} (h : p) : p"), "first\n| exact h\n| exact h")
PROOFS = [
    Proof("omega"),
    Proof("skip\nomega -- done"),
    Proof("cases Nat.zero_lt_one with\n| refl => omega\n| step _ => omega"),
    Proof("rcases Nat.lt_or_ge 1 2 with _ | _\n· omega\n· omega"),
    Proof("refine pass_on ?_\nall_goals omega", (HELPER,)),
]


def variant(rng):
    unit, margin = " " * rng.randint(1, 5), " " * rng.choice([0, 0, 2])
    choices = {
        "~": [" ", "   ", " /- 🚧 sorry -/ "],
        "$": ["", "", "  ", " -- é sorry", " /- 証明 -/"],
    }
    lines = []
    for line in TEMPLATE.splitlines():
        if line.startswith(("theorem", "def", "/--")):
            lines += rng.choice([[], [""], ["", "-- 𝔸 note"], ["/- two", "", "   lines -/"]])
        line = re.sub(r"[~$]", lambda match: rng.choice(choices[match[0]]), line)
        below = "\n" + margin + unit * (line.count("\t") + 1)
        lines.append(margin + line.replace("\t", unit).replace("^", rng.choice([" ", below])))
    text = "\n".join(lines) + rng.choice(["\n", ""])
    text = re.sub(r"\bN\b", rng.choice(["n", "𝓃", "αβ₁", "«größe»"]), text)
    text = text.replace("\n", "\r\n") if rng.random() < 0.5 else text
    return rng.choice(["", "", "\ufeff"]) + text


async def check(session, source, report):
    assert {r.declaration: r.status for r in report.results} == dict.fromkeys(HOLES, "proved")
    assert only_holes_changed(report.before, report.after)
    assert lean(report.after) == ""
    # Each result has helpers of its own, and the file one copy of each.
    declarations = {
        d.name: d for d in (await elaborate(session, source, report.before)).declarations
    }
    own = [Candidate(declarations[r.declaration], r.edits) for r in report.results]
    assert report.after == written(report.before, merge_helpers(own) or own)
    if (separate := written(report.before, own)) != report.after:
        assert separate.count("private theorem") > report.after.count("private theorem") == 1
        assert only_holes_changed(report.before, separate)
        assert lean(separate) == ""


def written(text, candidates):
    return apply(text, [edit for candidate in candidates for edit in candidate.edits])


@pytest.mark.parametrize("seed", range(10))
async def test_any_script_fits_any_layout(seed, session, lean_file):
    rng = random.Random(seed)
    proofs = {name: rng.choices(PROOFS, k=count) for name, count in HOLES.items()}
    source = lean_file(variant(rng))
    await check(session, source, await replay(session, source, proofs))


@pytest.mark.parametrize("seed", range(100, 103))
async def test_the_search_does_not_depend_on_layout(seed, session, lean_file):
    source = lean_file(variant(random.Random(seed)))
    await check(session, source, await prove_file(source, Options()))


@pytest.mark.parametrize(
    ("hole", "script", "expected"),
    [
        ("apply sorry\n", "omega", "apply show a ≠ b by omega\n"),
        ("apply sorry\n", "intro e\nomega", "apply show a ≠ b by\n    intro e\n    omega\n"),
        ("apply sorry <;> skip\n", "omega", "apply (show a ≠ b by omega) <;> skip\n"),
    ],
)
async def test_the_argument_of_apply_says_its_goal(session, lean_file, hole, script, expected):
    opening = "theorem t (a b : Nat) (h : a < b) : a ≠ b := by\n  "
    report = await replay(session, lean_file(opening + hole), {"t": [script]})
    assert report.after == opening + expected


def test_edits_compose():
    rng = random.Random(0)

    def edits(text):
        ends = sorted(rng.choices(range(len(text) + 1), k=2 * rng.randint(0, 3)))
        pairs = zip(ends[::2], ends[1::2], strict=True)
        return [Edit(*pair, "".join(rng.choices("XYZ", k=rng.randint(0, 3)))) for pair in pairs]

    for _ in range(3000):
        first = Patch("abcdefghij", edits("abcdefghij"))
        second = edits(first.text)
        assert apply(first.before, first.then(second)) == apply(first.text, second)
        for offset, character in enumerate(first.text):
            if not first.writer(offset):
                assert first.before[first.back(offset)] == character
                assert first.forward(first.back(offset)) == offset
