"""The back end without the bridge, behind the same search and gate."""

import os
import random
import tempfile
from dataclasses import replace

import pytest

from prover.document.elaborate import check, elaborate
from prover.document.prove import prove_file
from prover.document.text import Patch
from prover.errors import BuildError, InputError
from prover.lean import lake
from prover.lean.build import Bridge
from prover.lean.plain import commands, tokens
from prover.lean.plain.lean import Lean
from prover.lean.project import Source
from prover.lean.sandbox import Sandbox
from prover.options import Options
from prover.results import Edit
from tests.document.checks import by_name, lean, only_holes_changed

OFF = Bridge(None, {"core": "A test asks for that."})
SHAPES = """\
namespace Shop
/-- Not a hole: `sorry`. -/
def note := "sorry" -- sorry

inductive Even : Nat → Prop
  | zero : Even 0
  | step {n} : Even n → Even (n + 2)

def total : List Nat → Nat
  | [] => 0
  | x :: xs => x + total xs

private theorem total_append (𝕜 ys : List Nat) : total (𝕜 ++ ys) = total 𝕜 + total ys := sorry

open Nat in
theorem Even.mod {n} (h : Even n) : n % 2 = 0 := by admit

instance : Inhabited (Fin 3) := ⟨⟨2, sorry⟩⟩

example (a b : Nat) (h : a < b) : a ≤ b ∧ a ≠ b := by
  constructor <;> sorry

inductive Size | small | large
def Size.fee : Size → Nat | .small => 1 | .large => 2
protected def Size.tax (s : Size) := 2 * s.fee
theorem Size.tax_pos (s : Size) : 0 < s.fee + s.tax := by
  cases s with
  | small | large => sorry

def price : Nat := sorry
theorem about_price : price = price + 0 := by sorry

@[simp] theorem wrong (xs : List Nat) : total xs = 7 := by sorry
theorem follows (xs : List Nat) : total xs = 7 ∨ total xs = 8 := by sorry
end Shop
#exit
theorem unseen : False := sorry
"""


@pytest.fixture
def plain_file(lean_file):
    def write(text, **more):
        source = lean_file(text)
        return replace(source, runner=replace(source.runner, bridge=OFF, **more))

    return write


@pytest.fixture(scope="module")
async def held(runner):
    """Asks about the hole of a small file."""
    text = "axiom magic : False\ntheorem t (a b : Nat) (h : a < b) : a ≤ b := by\n  sorry\n"
    source = Source(path=runner.folder / "Test.lean", runner=replace(runner, bridge=OFF))
    async with source.session() as session:
        document = await elaborate(session, source, text)
        goal = (await session.ask("adopt", goal=document.declarations[1].holes[0].goal))["goal"]

        async def ask(command, **fields):
            return await session.ask(command, **{"goal": goal, "milliseconds": 60_000, **fields})

        ask.gate = lambda *edits: check(session, source, Patch(text, edits), base=document)
        ask.hole = document.declarations[1].holes[0].span
        yield ask


async def test_both_back_ends_see_the_same_file(lean_file, plain_file, session):
    source = plain_file(SHAPES)
    async with source.session() as plain:
        ours = await elaborate(plain, source, SHAPES)
    theirs = await elaborate(session, lean_file(SHAPES), SHAPES)

    def seen(document):
        return [
            [
                (d.name, d.span, d.keyword, d.command, d.gap, d.unfinished, d.axioms, d.unproved),
                [(h.span, h.tactic, h.data, len(h.goals), h.needs) for h in d.holes],
            ]
            for d in document.declarations
        ]

    assert seen(ours) == seen(theirs)


async def test_holes_are_proved_and_the_rest_is_left_alone(plain_file):
    text = SHAPES.replace("\n", "\r\n")

    def share(declaration):
        hopeless = ("Shop.wrong", "Shop.follows", "Shop.about_price")
        return 0.01 if declaration.name in hopeless else 1

    report = await prove_file(plain_file(text), Options(budget=100, share=share))
    results = by_name(report)
    left = {name for name, result in results.items() if result.status != "proved"}
    assert left == {"Shop.price", "Shop.about_price", "Shop.wrong", "Shop.follows"}
    assert len(results) == 9 and "is data" in results["Shop.price"].reason
    assert only_holes_changed(text, report.after) and "error" not in lean(report.after)


async def test_hints_are_followed(plain_file):
    text = """opaque size : Nat → Nat
axiom size_pos (n : Nat) : 0 < size n
-- lemmabot: use size_pos, no_such_lemma
theorem t (n : Nat) : size n ≠ 0 := by sorry
"""
    options = Options(budget=100, axioms=["size_pos"])
    [result] = (await prove_file(plain_file(text), options)).results
    assert result.status == "proved" and "size_pos" in result.attempts[0].script
    assert any("`no_such_lemma` was ignored" in remark for remark in result.remarks)


async def test_a_broken_proof_is_replaced(plain_file):
    text = "theorem t (a b : Nat) : a ≤ a + b := by\n  rfl\n\ntheorem u : 1 ≤ 1 + 2 := t 1 2\n"
    report = await prove_file(plain_file(text), Options(budget=100, repair=True))
    assert report.after == text.replace("rfl", "omega")


async def test_a_script_is_run_on_the_goal_that_steps_left(held):
    left = (await held("run", script="cases b", closes=False))["goals"]
    assert [goal["renamed"] for goal in left] == [[], ["n"]]
    shown = await held("show", goal=left[1]["goal"])
    assert shown["text"] == "a n : Nat\nh : a < n + 1\n⊢ a ≤ n + 1"
    assert "error" not in await held("run", goal=left[0]["goal"], script="cases h")
    assert "error" in await held("run", goal=left[1]["goal"], script="rfl")
    assert (await held("show"))["signature"] == "(a : Nat) (b : Nat) (h : a < b) : a ≤ b"


async def test_what_a_script_rests_on_is_reported(held):
    assert "sorry" in (await held("run", script="sorry"))["error"]
    assert (await held("run", script="exact magic.elim"))["unsound"] == [("magic", ["magic"])]
    stated = await held("lemma", signature="(x y : Nat) : x < y → x ≤ y")
    lemmas = [{"name": name, "goal": stated["goal"]} for name in ("needed", "idle")]
    reply = await held("run", script="exact needed a b h", lemmas=lemmas)
    assert (reply["used"], reply["unsound"]) == (["needed"], [])


async def test_a_script_that_does_not_end_costs_one_attempt(held):
    assert (await held("run", script="sleep 60000", milliseconds=200))["error"] == "timeout"
    assert "error" not in await held("run", script="omega")


@pytest.mark.parametrize(
    ("proof", "fault"),
    [
        ("omega", None),
        ("rfl", "rfl"),
        ("omega\naxiom more : False", "only private theorems"),
        ("omega\ntheorem more : True := trivial", "only private theorems"),
        ("set_option maxRecDepth 99 in omega", "set_option"),
        ("omega -- and the rest", "inside a comment"),
    ],
)
async def test_the_gate_takes_nothing_but_proofs(held, proof, fault):
    after = await held.gate(Edit(held.hole.start, held.hole.end, proof))
    errors = " ".join(error.text for error in after.errors)
    assert fault in errors if fault else not (errors or after.changed)


async def test_the_gate_sees_axioms_and_changed_statements(held, plain_file):
    after = await held.gate(Edit(held.hole.start, held.hole.end, "exact magic.elim"))
    assert after.declarations[1].axioms == {"magic"}
    text = "variable (n : Nat) (h : 0 < n)\ndef first : Fin n := ⟨0, by sorry⟩\n"
    source, start = plain_file(text), text.index("sorry")
    async with source.session() as session:
        base = await elaborate(session, source, text)
        patch = Patch(text, [Edit(start, start + 5, "omega")])
        assert (await check(session, source, patch, base=base)).changed == ["first"]


@pytest.mark.parametrize(
    "proof",
    [
        "native_decide",
        "decide +native",
        "bv_decide",
        "sleep 9",
        "xinitialize pure ()",
        "x0xfmacro",
        "exact sorryAx _ false",
        "aesop (add safe program)",
        "simp (maxSteps := Nat.succ 9)",
        "run_tac pure ()",
        "exact by_elab pure default",
        "exact eval% 1",
        'exact s!"{include_str "a"}"',
        "simp (maxSteps := unsafeBaseIO (pure 1))",
        "omega; exact h#eval 1",
        "omega initialize pure ()",
        "set_option maxRecDepth 9 in omega",
    ],
)
async def test_a_reply_that_could_run_code_is_refused(held, proof):
    text = f"theorem goal (a b : Nat) (h : a < b) : a ≤ b := by\n  {proof}"
    [[claim]] = (await held("read", texts=[text]))["parts"]
    assert "is not allowed" in claim["bad_proof"]
    assert (await held("draft", text=text))["error"] == claim["bad_proof"]


async def test_a_reply_is_split_and_its_draft_is_run(held):
    text = """Here it is.
lemma step (n : Nat) : n ≤ n + 1 := Nat.le_succ n
theorem goal (a b : Nat) (h : a < b) : a ≤ b := by
  have key : a < b + 1 := by sorry -- not unsafe
  exact key
That is all."""
    [[step, goal]] = (await held("read", texts=[text]))["parts"]
    assert (step["proof"], step["finished"], step["bad_head"]) == ("Nat.le_succ n", True, None)
    assert (goal["bad_proof"], goal["finished"]) == (None, False)
    ran = await held("draft", text=text)
    assert [error["line"] for error in ran["errors"]] == [5]
    assert [(h["line"], h["message"][-11:]) for h in ran["holes"]] == [(4, "⊢ a < b + 1")]


async def test_imports_that_do_not_load_are_an_input_error(plain_file):
    with pytest.raises(InputError, match="Nowhere"):
        await prove_file(plain_file("import Nowhere\nexample : True := sorry\n"), Options())


async def test_a_module_gets_its_imports_options_and_included_files_in_the_sandbox(
    write_tree, bwrap, runner, monkeypatch
):
    monkeypatch.setenv("LEMMABOT_BRIDGE", "off")
    config = 'name = "p"\n[leanOptions]\nautoImplicit = false\n[[lean_lib]]\nname = "P"\n'
    text = "import P.A\ntheorem t : two = 2 := sorry\ntheorem u : n + 0 = n := sorry\n"
    text += 'def words := include_str "words.txt"\n'
    below = "def two := 2\ntheorem two_pos : 0 < two := by decide\n"
    tree = {"lakefile.toml": config, "P/A.lean": below, "P/B.lean": text, "P/words.txt": "Words"}
    root = write_tree(tree)
    project = await lake.Project.load(root, sandbox=Sandbox(bwrap=bwrap, root=root))
    file = root / "P/B.lean"
    setup = await lake.setup(project.runner, file)
    source = Source(path=file, runner=project.runner.read_only(), module="P.B", setup=setup)
    async with source.session() as session:
        base = await elaborate(session, source, text)
        start = text.index("sorry")
        after = await check(
            session, source, Patch(text, [Edit(start, start + 5, "rfl")]), base=base
        )
        goal = await session.ask("adopt", goal=base.declarations[0].holes[0].goal)
        outline = await session.ask("outline", goal=goal["goal"])
    assert [each["spelling"] for each in outline["definitions"]] == ["two"]
    assert outline["theorems"] == ["two_pos"]
    for document in (base, after):
        assert {error.line for error in document.errors} == {3}
    assert (after.declarations[0].axioms, after.changed) == (set(), [])


def test_any_text_is_split_into_pieces_that_follow_each_other():
    rng = random.Random(0)
    parts = [*commands.COMMANDS, *"()[]⟨⟩\"'«»𝒙", "\n", "\n  ", "/-", "-/", "/--", "@[", "in"]
    parts = [*sorted(parts), "private", "x", ":=", "where", "rec", "|"]
    for _ in range(2000):
        text = " ".join(rng.choices(parts, k=rng.randrange(25)))
        pieces = commands.split(text)
        offsets = [offset for piece in pieces for offset in (piece.start, piece.end)]
        assert offsets == sorted(offsets), text
        assert all(piece.keyword in piece.tokens and piece.locals is not None for piece in pieces)
        positions = tokens.Positions(text)
        assert all(positions.from_protocol(positions.protocol(o)) == o for o in offsets)


@pytest.mark.parametrize("form", ["«{folder}».Made", "«..».«{relative}».Made"])
def test_a_module_name_makes_no_file_outside_the_scratch_folder(tmp_path, form):
    process = Lean(make_command=None)
    relative = os.path.relpath(tmp_path, tempfile.gettempdir())
    process.setup = {"name": form.format(folder=tmp_path, relative=relative)}
    with pytest.raises(BuildError, match="out of its folder"):
        process.place()
    process.stop()
    assert not list(tmp_path.iterdir())
