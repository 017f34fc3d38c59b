"""What a finished proof looks like once it is tidied. The steps are scripted."""

import textwrap

import pytest

from cli.bench.quality import is_fragile
from prover.search import calls
from prover.search.attempt import Proposal
from prover.search.forms import Forms
from prover.search.script import without, wrap
from prover.search.tree import Tree
from tests.document.checks import lean
from tests.search.scripted import Scripted

PRELUDE = """\
def double (n : Nat) : Nat := n + n
def quad (n : Nat) : Nat := double (double n)
def total : List Nat → Nat | [] => 0 | x :: xs => x + total xs
inductive Op | read | write | close | grant (n : Nat)
def price : Op → Nat | .grant n => n % 5 | _ => 0
structure Both (n : Nat) : Prop where
  small : n < 9
  even : double n % 2 = 0
"""
REWRITES = {
    "simp_all is taken into grind": (
        "(n : Nat) (h : 0 < n) : 1 < double n",
        ["simp_all [double]", "grind"],
        "grind [double]",
    ),
    "simp_all names its lemmas and places": (
        "(n : Nat) (h : double n = 4) : n < 3",
        ["simp_all [double]", "omega"],
        "simp only [double] at *\nomega",
    ),
    "a script that closes its goal is looked into": (
        "(n : Nat) (h : 0 < n) : 1 < double n ∧ n ≤ double n",
        ["constructor\n· simp_all [double]\n  omega\n· simp_all [double]"],
        "constructor\n· simp only [double]\n  omega\n· simp_all [double]",
    ),
    "simp names its lemmas": (
        "(xs : List Nat) : xs.reverse.length ≤ xs.length * xs.length",
        ["simp", "exact Nat.le_mul_self xs.length"],
        "simp only [List.length_reverse]\nexact Nat.le_mul_self xs.length",
    ),
    "idle lines go": (
        "(n : Nat) : n ≤ double n",
        ["have := Nat.le_refl n\nunfold double\nskip", "omega"],
        "unfold double\nomega",
    ),
    "a tactic that gets no goal goes": (
        "(n : Nat) (h : ∀ k, k ≤ double k) : n ≤ double n",
        ["apply h <;> clear h"],
        "apply h",
    ),
    "rewrites are joined": (
        "(n : Nat) : n ≤ quad n",
        ["simp only [quad]", "simp only [double]", "omega"],
        "simp only [quad, double]\nomega",
    ),
    "a function that is not unfolded is no argument": (
        "(n : Nat) (h : 0 < total [n]) : 1 < double (total [n]) + quad n",
        ["grind [double, total]"],
        "grind [double]",
    ),
    "cases share a closer": (
        "(xs : List Nat) : total xs = xs.sum",
        ["induction xs", ["rfl"], ["grind [total]"]],
        "induction xs <;> grind [total]",
    ),
    "cases share several lines": (
        "(op : Op) : price op ≤ 4",
        [
            "cases op",
            *[["unfold price", "exact Nat.zero_le 4"]] * 3,
            ["simp only [price]", "omega"],
        ],
        "cases op with\n| grant =>\n  simp only [price]\n  omega\n| _ => exact Nat.zero_le 4",
    ),
    "fields go by name": (
        ": Both 3",
        ["constructor", ["omega"], ["rfl"]],
        "constructor\ncase small => omega\ncase even => rfl",
    ),
}


async def grow(tree, node, plan):
    """`plan` is a script, and then the plan of its one goal or a list for each of its goals."""
    script, *rest = plan
    proposal = Proposal(script=script, closes=not rest, safe=True)
    assert (await tree.propose(node, proposal, policy=Scripted())).error is None
    plans = [rest] if rest and isinstance(rest[0], str) else rest
    for subgoal, below in zip(node.steps[-1].subgoals, plans, strict=True):
        await grow(tree, subgoal, below)


async def proved(session, hole, claim, plan):
    tree = await Tree.plant(session, await hole(f"{PRELUDE}theorem t {claim} := sorry"))
    await grow(tree, tree.root, plan)
    return tree


async def test_each_rewrite_gives_a_proof(session, hole):
    found, text = {}, PRELUDE
    for name, (claim, plan, _) in REWRITES.items():
        tree, forms = await proved(session, hole, claim, plan), Forms()
        await forms.tidy(tree, 60)
        found[name] = forms.finished(tree).script
        text += f"example {claim} := by\n{textwrap.indent(found[name], '  ')}\n"
    assert found == {name: expected for name, (_, _, expected) in REWRITES.items()}
    assert "error" not in lean(text)
    assert not any(map(is_fragile, found.values()))


async def test_a_refused_form_gives_way_to_what_the_search_ran(session, hole):
    plan = ["induction xs", ["rfl"], ["simp [total, ih]"]]
    tree, forms = await proved(session, hole, "(xs : List Nat) : total xs = xs.sum", plan), Forms()
    await forms.tidy(tree, 60)
    while forms.refuse(tree, last := forms.finished(tree)):
        pass
    assert last.script == "induction xs\n· rfl\n· rename_i head tail ih\n  simp [total, ih]"


async def test_a_proof_of_one_step_costs_no_request(session, hole):
    tree = await proved(session, hole, "(n : Nat) : n ≤ double n", ["grind [double, total]"])
    busy = session.busy
    await Forms().tidy(tree, 60)
    assert session.busy == busy


async def test_without_time_the_proof_is_kept(session, hole):
    plan = ["simp_all [double]", "omega"]
    tree, forms = await proved(session, hole, "(n : Nat) : n ≤ double n + 1", plan), Forms()
    await forms.tidy(tree, 0)
    assert forms.finished(tree).script == "\n".join(plan)


@pytest.mark.parametrize(
    "script",
    ["grind", "grind (splits := 20) [f, = g]", "simp only [f ⟨a, b⟩, g xs[i]] at h ⊢", "simp_all"],
)
def test_a_call_is_read_whole(script):
    assert str(calls.parse(script)) == script
    assert calls.parse(f"{script} <;> omega") is None


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("grind [f, → A.open_one, g]", "grind [f, g]"),
        ("simp only [open_one] at h", "simp only at h"),
        ("simp [f]", "simp [-A.open_one, f]"),
        ("simp [-A.open_one, f]", None),
        ("simp only [f]", None),
        ("grind [open_one x]", None),
        ("have := A.open_one\ngrind", None),
    ],
)
def test_an_unproved_theorem_is_kept_from_automation(script, expected):
    assert without(script, {"A.open_one"}) == expected


def test_a_long_list_is_broken_but_not_within_an_arm():
    script = "simp only [f (g := fun y => y), aaaa, bbbb] at h"
    assert wrap(script, 40) == "simp only [f (g := fun y => y), aaaa,\n  bbbb] at h"
    assert wrap(f"| nil => {script}", 40) == f"| nil => {script}"
