"""What is elaborated again, counted by commands that leave a mark each time that they run."""

from prover.document.prove import prove_file
from prover.options import Options
from prover.search.attempt import Proposal
from prover.search.proof import Proof
from tests.document.checks import by_name, lean, replay, statuses
from tests.document.test_schedule import EASY, Scripted

PADDING = "-- A long file.\n" * 600


def mark(log, letter):
    return f'#eval IO.FS.withFile "{log}" .append (·.putStr "{letter}")\n'


async def test_the_text_below_the_last_hole_is_elaborated_once(lean_file, tmp_path):
    log = tmp_path / "log"
    text = mark(log, "a") + EASY + "def one := 1\n" + PADDING + mark(log, "z")
    report = await prove_file(lean_file(text), Options())
    assert statuses(report) == {"easy": "proved"}
    assert log.read_text() == "az"


async def test_refused_and_mended_proofs_cost_only_their_own_commands(lean_file, tmp_path):
    log = tmp_path / "log"
    first, second = (f"theorem {name} (n : Nat) : n + 0 = n := sorry\n" for name in "ab")
    text = first + mark(log, "m") + second + "def one := 1\n" + PADDING + mark(log, "z")
    keys = {}

    def recall(key):
        scripts = ["simp only [List.map_nil, Nat.add_zero]", "trace_state\nomega"]
        return [Proof(scripts[keys.setdefault(key, len(keys))])]

    report = await prove_file(lean_file(text), Options(budget=0, recall=recall))
    assert statuses(report) == {"a": "proved", "b": "skipped"}
    assert log.read_text() == "mmz"


async def test_a_killed_process_gets_a_goal_back_without_the_text_below(lean_file, tmp_path):
    log = tmp_path / "log"
    text = EASY + mark(log, "m") + EASY.replace("easy", "last") + "def one := 1\n" + PADDING
    seen = []

    class Dying(Scripted):
        async def rounds(self, node, tree):
            yield 0
            if not seen:
                await tree.session.suspend()
            await tree.propose(node, Proposal(script="omega"), policy=self)
            seen.append(log.read_text())

    options = Options(builtin=False, policies=[Dying()], concurrency=1)
    report = await prove_file(lean_file(text), options)
    assert statuses(report) == {"easy": "proved", "last": "proved"}
    assert seen[0] == "m"


async def test_what_lies_far_below_the_last_hole_is_still_reported(lean_file):
    head = 'macro "later" : tactic => `(tactic| sorry)\n' + EASY + "def one := 1\n" + PADDING
    rest = "theorem hidden : 1 = 1 := by later\ndef broken : Nat := nope\n"
    for budget, status in ((60, "proved"), (0, "skipped")):
        report = await prove_file(lean_file(head + rest), Options(budget=budget))
        assert statuses(report) == {"easy": status, "hidden": "skipped"}
        assert len(report.errors) == 1


async def test_a_proof_that_breaks_a_line_far_below_is_not_written(session, lean_file):
    text = "theorem t : 1 < 2 := sorry\ndef one := 1\n" + PADDING
    text += "#guard_msgs (drop error, info) in\n#eval (⟨1, t⟩ : Fin 2)\n"
    report = await replay(session, lean_file(text), {"t": ["decide"]})
    assert "breaks line" in by_name(report)["t"].reason
    assert report.after == text


async def test_a_disproof_compiles_at_the_end_of_a_long_file(lean_file):
    text = "namespace Shop\ndef fee (n : Nat) := n + 1\ntheorem t (n : Nat) : fee n ≤ n := sorry\n"
    text += "end Shop\n" + PADDING + "def fee := 0\n"
    [result] = (await prove_file(lean_file(text), Options())).results
    assert result.status == "refuted"
    assert "error" not in lean(f"{text}example : ¬ type_of% Shop.t := {result.disproof}")
