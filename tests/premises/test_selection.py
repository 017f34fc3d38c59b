"""Premises for the goals of a lone file."""

import subprocess
import sys

from prover import premises
from prover.premises import Kind, selector

DOUBLE = """
def double : Nat → Nat
  | 0 => 0
  | n + 1 => double n + 2
"""


async def select(checker, goal, count=16):
    return {p.name: p for p in await premises.select(checker, goal, count=count)}


async def test_a_theorem_stated_word_for_word_above_comes_before_all_other_theorems(goal_of):
    found = await select(
        *await goal_of(f"""{DOUBLE}
theorem oddly_named (n : Nat) : double n = 2 * n := by induction n <;> grind [double]
theorem other (n : Nat) : n ≤ double n := by induction n <;> grind [double]
example (k : Nat) : double k = 2 * k := by sorry
""")
    )
    assert next(p for p in found.values() if p.kind != Kind.DEFINITION).name == "oddly_named"
    assert (found["double"].kind, found["double"].grind) == (Kind.DEFINITION, "double")
    assert found["oddly_named"].grind == "= oddly_named"


async def test_the_library_lemma_is_found(goal_of):
    text = "example (xs ys : List Nat) : (xs ++ ys).reverse.length = xs.length + ys.length := sorry"
    found = await select(*await goal_of(text))
    assert {"List.length_reverse", "List.length_append"} <= found.keys()
    lemma = found["List.length_reverse"]
    assert lemma.is_simp and lemma.is_grind and lemma.proved and not lemma.own


async def test_a_lemma_that_a_similar_proof_used_is_found_though_it_shares_nothing(goal_of):
    text = """
def Good (n : Nat) : Prop := ∀ xs : List Bool, (xs.rotateLeft n).rotateRight 0 = xs.rotateLeft n
def Wrapped (n : Nat) : Prop := Good n
theorem wrapped_two : Wrapped 2 := %s
example : Wrapped 3 := sorry
"""
    proof = "fun _ => List.rotateRight_zero"
    assert "List.rotateRight_zero" in await select(*await goal_of(text % proof), 128)
    assert "List.rotateRight_zero" not in await select(*await goal_of(text % "sorry"), 128)


async def test_nothing_comes_from_the_theorem_itself_or_from_below(goal_of):
    checker, goal = await goal_of(f"""{DOUBLE}
theorem above : double 0 = 0 := rfl
theorem itself (n : Nat) : double n = 2 * n ∧ Nat.gcd n n = n := ⟨sorry, Nat.gcd_self n⟩
theorem below (n : Nat) : double n = 2 * n := (itself n).1
""")
    ranking, _ = await selector.rank(checker, goal)
    assert "above" in ranking.pool.names
    assert {"itself", "below", "Nat.gcd_self"}.isdisjoint(await select(checker, goal, 64))
    assert {"itself", "below"}.isdisjoint(ranking.pool.names)


async def test_names_are_spelled_as_the_goal_needs_them(goal_of):
    checker, goal = await goal_of(f"""namespace Internal
{DOUBLE}
private theorem hidden (n : Nat) : double n % 2 = 0 := sorry
theorem shadowed (n : Nat) : double n % 2 ≠ 1 := by simp [hidden]
theorem «two words» (n : Nat) : double (n + 1) = double n + 2 := rfl
@[deprecated hidden (since := "")] theorem old (n : Nat) : double n % 2 < 1 := sorry
example (shadowed : Nat) : double shadowed % 2 = 0 := sorry
""")
    own = {p.spelling: p.proved for p in (await select(checker, goal, 64)).values() if p.own}
    assert own == {"double": True, "hidden": False, "Internal.shadowed": False, "«two words»": True}


async def test_each_kind_is_told_and_grind_accepts_every_argument(goal_of):
    checker, goal = await goal_of(f"""{DOUBLE}
inductive Even : Nat → Prop
  | zero : Even 0
  | step : Even n → Even (n + 2)
abbrev quad (n : Nat) := double (double n)
theorem even_iff : Even n ↔ n % 2 = 0 := sorry
theorem even_double : Even (double n) := sorry
theorem even_le (h : Even n) (h' : n ≠ 0) : 2 ≤ n := sorry
theorem double_one : double 1 = 2 := rfl
theorem even_rec {{motive : Nat → Prop}} (h : ∀ n, motive (double n)) (e : Even n) :
    motive n := sorry
example (h : Even (quad n)) (xs : List Nat) (f : False) : Even (double xs.sum + 2) := sorry
""")
    found = await select(checker, goal, 96)
    kinds = {"even_iff": "iff", "even_double": "fact", "even_rec": "principle", "Even": "predicate"}
    kinds |= {"Even.step": "fact", "double_one": "equation", "quad": "definition"}
    assert {name: found[name].kind for name in kinds} == kinds
    assert found["quad"].grind is found["even_rec"].grind is None
    arguments = [p.grind for p in found.values() if p.grind]
    assert len(arguments) > 48 and found["even_le"].grind
    outcome = await checker.run(goal, f"grind [{', '.join(arguments)}]", heartbeats=200_000)
    assert outcome.error is None


async def test_logic_and_overloaded_operations_are_no_premises(goal_of):
    checker, goal = await goal_of("""example (n : Nat) (o : Option Nat) (f : False) :
    (if _h : ¬ n = 0 then o >>= pure else cond (n == 1) o none) = id o := sorry""")
    found = await select(checker, goal, 64)
    assert {"dite", "Not", "Bind.bind", "Pure.pure", "dif_pos"}.isdisjoint(found)
    arguments = ", ".join(p.grind for p in found.values() if p.grind)
    assert (await checker.run(goal, f"grind [{arguments}]", heartbeats=200_000)).error is None


async def test_a_subgoal_has_premises_of_its_own(goal_of):
    checker, goal = await goal_of("example (a : Nat) : a.gcd a = a ∧ [a].reverse = [a] := sorry")
    first, second = (await checker.run(goal, "constructor", closes=False)).goals
    assert "Nat.gcd_self" in await select(checker, first["goal"], 8)
    assert "Nat.gcd_self" not in await select(checker, second["goal"], 8)


async def test_similar_theorems_come_with_their_place(goal_of, runner):
    checker, goal = await goal_of("""theorem mine (xs : List Nat) :
    xs.reverse.reverse = xs := by
  simp
example (xs : List Nat) : xs.reverse.reverse = xs := sorry
""")
    found = await premises.similar(checker, goal, count=4)
    assert found[0] == premises.Example("mine", None, 1, 3)
    library = next(example for example in found if example.name == "List.reverse_reverse")
    assert library.module == "Init.Data.List.Lemmas" and library.first_line > 1


async def test_library_functions_include_those_of_the_definitions(goal_of):
    checker, goal = await goal_of("""
def tops (xs : List Nat) : List Nat := xs.reverse.take 3
example (xs : List Nat) : (tops xs).length ≤ 3 := sorry
""")
    found = await premises.functions(checker, goal, count=8)
    assert {"List.reverse", "List.take", "List.length"} <= {p.name for p in found}
    assert not any(p.own for p in found)


async def test_own_tactics_are_read_from_the_proofs_above(goal_of):
    checker, goal = await goal_of(
        """
macro "crush" : tactic => `(tactic| omega)
macro "crush_with " t:term : tactic => `(tactic| exact $t)
macro "later" : tactic => `(tactic| crush)
theorem a (n : Nat) : n ≤ n + 1 := by crush  -- not `later`
theorem b (n : Nat) : n ≤ n + 2 ∧ True := by
  constructor
  · crush
  · crush_with (by simp)
theorem c (n : Nat) : n ≤ n + 3 ∧ n ≤ n := ⟨sorry, by later⟩
theorem d (n : Nat) : n ≤ n + 4 := by later
"""
    )
    calls = await premises.own_tactics(checker, goal, count=8)
    assert [call.text for call in calls] == ["crush", "crush_with (by simp)"]


async def test_own_tactics_come_from_the_file_of_the_goal_when_another_has_the_same_names(goal_of):
    text = """
macro "{0}" : tactic => `(tactic| omega)
theorem first (n : Nat) : n ≤ n + 1 := by {0}
theorem second (n : Nat) : n ≤ n + 2 := sorry
"""
    held = {name: await goal_of(text.format(name)) for name in ("crush", "smash")}
    for name, (checker, goal) in held.items():
        assert [call.text for call in await premises.own_tactics(checker, goal, count=8)] == [name]


async def test_a_goal_with_no_features_or_no_count_is_answered(goal_of):
    checker, goal = await goal_of("example (p : Prop) (h : p) : p := sorry")
    assert len(await select(checker, goal, 4)) <= 4
    assert await premises.similar(checker, goal, count=4) == []
    assert await premises.select(checker, goal, count=0) == []


def test_importing_the_package_leaves_numpy_out():
    code = "import sys, prover.premises; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
