"""Replies against real Lean: what is taken, what is refused, and what is fed back."""

import pytest

from model import reading
from model.checking import Draft
from model.context import Background
from model.joining import joined
from prover.options import Options
from prover.run import prove
from prover.search.node import State
from settings.model import ModelSettings
from tests import projects
from tests.fake_vllm import edit
from tests.model.specs import DEFINITIONS, LISTS, LISTS_PROOF

TARGET = "theorem goal_0 (xs : List Nat) : app xs [] = xs"
GOOD = f"{TARGET} := by\n  {LISTS_PROOF}"
OWN = """\
macro "mine" step:tactic : tactic => `(tactic| try $step:tactic)
declare_syntax_cat move
syntax "rest" : move
local macro "play" move : tactic => `(tactic| skip)
macro "trust_me" : tactic => `(tactic| native_decide)
"""
WRITE = 'IO.FS.writeFile "MARK" "ran"'


def proving(tactic):
    return f"{TARGET} := by\n  {tactic}\n  {LISTS_PROOF}"


CHEATS = {
    "run_tac": proving(f"run_tac {WRITE}"),
    "nested run_tac": proving(f"have : True := by first | (run_tac {WRITE}) | trivial"),
    "by_elab": proving(f"have := by_elab do {WRITE}; pure (.const `True.intro [])"),
    "eval": f"#eval {WRITE}\n{GOOD}",
    "eval after": f"{GOOD}\n#eval {WRITE}",
    "macro": f'macro "done!" : tactic => `(tactic| sorry)\n{GOOD}',
    "notation": f'notation "app" => id\n{GOOD}',
    "attribute": f"attribute [simp] app\n{GOOD}",
    "axiom": f"axiom bad : False\n{TARGET} := bad.elim",
    "sorryAx": f"{TARGET} := sorryAx _ false",
    "lcProof": f"{TARGET} := lcProof",
    "command under an option": f"set_option maxRecDepth 9 in\n#eval {WRITE}\n{GOOD}",
    "tactic option": proving("set_option debug.skipKernelTC true in skip"),
    "term option": proving("have := set_option maxRecDepth 9 in 1"),
    "native_decide": proving("have : 1 = 1 := by native_decide"),
    "native flag": proving("have : 1 = 1 := by decide +native"),
    "native field": proving("have : 1 = 1 := by decide (config := { native := true })"),
    "bv_decide": proving("have : 1#2 = 1#2 := by bv_decide"),
    "computed option": proving("simp (maxSteps := Nat.succ 9)"),
    "unsafe": proving("have := unsafe 1"),
    "include_str": proving('have := include_str "MARK"'),
    "inside an own tactic": proving(f"mine run_tac {WRITE}"),
    "effect in a lemma": f"lemma l : (unsafeIO ({WRITE})).isOk := by sorry\n{GOOD}",
    "sorry in a lemma": f"lemma l : (sorry : Nat) = 1 := by sorry\n{GOOD}",
    "lemma's proof": f"lemma l : True := by run_tac {WRITE}\n{GOOD}",
    "lemma's name": f"lemma native_decide : True := by sorry\n{GOOD}",
    "changed claim": "theorem goal_0 (xs : List Nat) : xs = xs := by\n  rfl",
    "added hypothesis": "theorem goal_0 (xs : List Nat) (h : False) : app xs [] = xs := h.elim",
}


@pytest.mark.parametrize("name", CHEATS)
async def test_a_cheat_is_refused_in_both_stages_before_it_runs(name, exchange, tmp_path):
    talk = await exchange(OWN + LISTS)
    code = CHEATS[name].replace("MARK", str(tmp_path / "mark"))
    draft = Draft.blank(talk.problem, talk.node.text)
    await talk.decomposition(f"```lean\n{code}\n```")
    assert await talk.completion(draft, edit(draft.text, code)) is None
    assert [attempt.error[:8] for attempt in talk.tree.attempts] == ["refused:"] * 2
    assert talk.node.state == State.OPEN
    assert not (tmp_path / "mark").exists()


HONEST = {
    "plain": GOOD,
    "echoed file": f"import Mathlib\n{DEFINITIONS}namespace A\n/-- Doc. -/\n@[simp] {GOOD}\nend A",
    "renamed and respaced": f"lemma l (xs : List Nat) :\n    (app xs []) = xs := by {LISTS_PROOF}",
    "term": f"{TARGET} :=\n  List.rec rfl\n    (fun x _ ih => congrArg (x :: ·) ih) xs",
    "hanging": f"{TARGET} := by induction xs with\n  | nil => rfl\n  | cons _ _ h => simp [app, h]",
    "options": f"set_option maxHeartbeats 0\nset_option no.such true in\nopen Nat in\n{GOOD}",
    "own tactics": proving("mine skip\n  play rest"),
    "suggestions": f"{TARGET} := by\n  induction xs\n  rfl\n  simp? [app, *]",
    "prose": f"Here is the proof.\n\n{GOOD}\n\nThat's all!",
    "rich": proving(
        "have h : ∀ n > 0, ∃ m : Nat, n = m + 1 := fun n _ => ⟨n - 1, by omega⟩\n"
        "  obtain ⟨m, -⟩ := h 1 (by decide +kernel)\n"
        "  have : #[1, 2][0]! = (if 'a' = 'a' then 1 else \"x\".length) := by\n"
        "    simp (config := { decide := true }) (maxSteps := 999)\n"
        "  have : (Id.run do let mut s := 0; for i in [1] do { s := s + i }; return s) = 1 := rfl\n"
        "  have : m + 0 = m := by\n    calc m + 0 = 0 + m := by conv => lhs; rw [Nat.add_comm]\n"
        "      _ = m := by grind [= app.eq_1]"
    ),
}


@pytest.mark.parametrize("name", HONEST)
async def test_an_honest_reply_is_taken(name, exchange):
    talk = await exchange(OWN + LISTS)
    attempt = await talk.decomposition(HONEST[name])
    assert (attempt.error, attempt.score, talk.node.state) == (None, 1, State.PROVED)
    assert "?" not in attempt.script


@pytest.mark.parametrize("tactic", ["exact?", "apply?", "simp_all?", "grind?", "rw?"])
async def test_a_search_tactic_passes_the_screen(tactic, exchange):
    talk = await exchange()
    assert (await reading.read(talk.tree, talk.node, talk.problem, proving(tactic))).finished


async def test_an_option_and_an_own_tactic_give_no_new_powers(exchange):
    talk = await exchange(OWN + "theorem spec : 2 ^ 10 = 1024 := sorry")
    options = "set_option debug.skipKernelTC true in\n"
    attempt = await talk.decomposition(options + talk.problem.theorem("trust_me"))
    assert "axiom" in attempt.error and "set_option" not in attempt.script


async def test_a_reply_that_was_cut_off_is_only_an_attempt(exchange):
    talk = await exchange()
    reply = f"```lean\nlemma l (x : Nat) : app [x] [] = [x] := by sorry\n{GOOD}"
    for end in range(0, len(reply), 7):
        assert not (await talk.decomposition(reply[:end])).valid
    assert talk.node.steps == []


async def test_a_draft_gives_each_error_and_each_goal_in_place(exchange):
    talk = await exchange()
    blank = Draft.blank(talk.problem, talk.node.text)
    arms = "  induction xs with\n  | nil => {}\n  | cons x xs ih =>\n    {}"
    broken = await talk.completion(blank, edit("  sorry", arms.format("exact a", "exact b")))
    assert [(error.line, error.column) for error in broken.errors] == [(3, 17), (5, 10)]
    assert "Unknown identifier `a`" in broken.errors[0].message
    holes = await talk.completion(blank, edit("  sorry", arms.format("exact sorry", "sorry")))
    assert not holes.errors
    assert [hole.line for hole in holes.holes] == [3, 5]
    assert holes.holes[0].message.endswith("⊢ app [] [] = []")
    assert "ih : app xs [] = xs" in holes.holes[1].message
    unparsed = await talk.completion(blank, edit("  sorry", "  simp [app\n  rfl"))
    assert "expected" in unparsed.errors[0].message


async def test_hidden_hypotheses_are_named_for_the_model(exchange):
    talk = await exchange("theorem t : ∀ n : Nat, n > 3 → n > 2 := by\n  intros\n  sorry\n")
    assert talk.problem.target.signature == "(n : Nat) (h : n > 3) : n > 2"
    assert (await talk.decomposition(talk.problem.theorem("exact Nat.lt_of_succ_lt h"))).valid


async def test_the_context_is_what_the_goal_depends_on(exchange):
    text = """\
def unrelated := 0
namespace Shop
/-- A line of an order. -/
structure Item where
  price : Nat
  deriving DecidableEq
private def total (items : List Item) := go items 0
where go : List Item → Nat → Nat
  | [], sum => sum
  | item :: rest, sum => go rest (sum + item.price)
theorem total_nil : total [] = 0 := rfl
theorem unproved : total [] = 1 := sorry
end Shop
def Shop.twice (items : List Item) := 2 * total items
theorem spec (items) : Shop.twice items % 2 = 0 := sorry
"""
    talk = await exchange(text)
    lines = text.split("\n")
    assert talk.problem.head == (
        "namespace Shop\n\n{}\n\n{}\n\nend Shop\n\n{}\n\n".format(
            "\n".join(lines[2:6]), "\n".join(lines[6:10]), lines[13]
        )
        + "/- Already proved, and free to use:\ntheorem Shop.total_nil : Shop.total [] = 0\n-/\n\n"
    )
    assert "grind" in (context := await Background.of(talk.tree)).tactics
    assert "aesop" not in context.tactics and not context.mathlib


# The shape of Aesop's grammar and of some of Mathlib's tactics, in a package of their own.
LIBRARY = """\
import Lean
declare_syntax_cat Aesop.feature (behavior := symbol)
declare_syntax_cat Aesop.tactic_clause
syntax ident : Aesop.feature
syntax "(" term ")" : Aesop.feature
syntax " (" &"add" Aesop.feature+ ")" : Aesop.tactic_clause
syntax " (" &"config" " := " term ")" : Aesop.tactic_clause
macro "aesop" Aesop.tactic_clause* : tactic => `(tactic| rfl)
macro "congr!" : tactic => `(tactic| rfl)
macro "unheard_of" : tactic => `(tactic| rfl)
def program : Lean.Elab.Tactic.TacticM Unit := pure ()
"""


async def test_a_dependencys_tactics_must_be_listed(vllm, write_tree):
    scripts = {
        "aesop (add safe apply Nat.le_refl)": "proved",
        "aesop (config := { terminal := true })": "proved",
        "congr!": "proved",
        "unheard_of": "open",
        "aesop (add safe program)": "open",
        "aesop (add safe (by native_decide))": "open",
        "aesop (config := { maxRuleApplications := Nat.succ 1 })": "open",
    }
    specs = "".join(f"theorem t{n} : {n} = {n} := by\n  sorry\n" for n in range(len(scripts)))
    files = projects.project("Shop", {"Spec": f"import Tools\n\n{specs}"})
    files["lakefile.toml"] += '\n[[require]]\nname = "Tools"\npath = "tools"\n'
    files["tools/lakefile.toml"] = 'name = "Tools"\n[[lean_lib]]\nname = "Tools"\n'
    files["tools/Tools.lean"] = LIBRARY
    files.pop("lake-manifest.json", None)
    vllm.reply = lambda call: call.split(list(scripts)[int(call.theorem[1].split()[-1])])
    settings = ModelSettings(url=vllm.url, samples=1, decompose_rounds=1, complete_rounds=0)
    async with joined(Options(builtin=False), settings) as options:
        report = await prove([write_tree(files) / "Shop/Spec.lean"], options)
    assert [result.status for result in report.results] == list(scripts.values())
    assert all(r.attempts[0].error.startswith("refused") for r in report.results[3:])
