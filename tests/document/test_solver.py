"""Axioms that are not allowed, such as those that `bv_decide` names after each theorem."""

from dataclasses import replace

from prover.axioms import forbidden
from prover.document.prove import prove_file
from prover.lean.sandbox import Sandbox
from prover.options import Options

TEXT = """\
import Std.Tactic.BVDecide
theorem carry (x y : BitVec 16) : (x &&& y) + (x ||| y) + (x ^^^ y) = (x ||| y) * 2 := sorry
"""


async def test_the_search_the_gate_and_the_audit_allow_it_by_name(lean_file, bwrap, tmp_path):
    source, sandbox = lean_file(TEXT), Sandbox(bwrap=bwrap, root=tmp_path).read_only()
    source = replace(source, runner=replace(source.runner, sandbox=sandbox))
    [result] = (await prove_file(source, Options(budget=120, axioms=["bv_decide"]))).results
    assert (result.status, result.unaudited) == ("proved", False)
    assert any("bv_decide" in axiom for axiom in result.axioms)

    by_default = Options(budget=0, recall=lambda _: result.proofs)
    report = await prove_file(lean_file(TEXT), by_default)
    assert "the axiom of `bv_decide`" in report.results[0].reason
    assert report.after == TEXT


TRUSTING = """\
opaque rate : Nat → Nat
axiom rate_bound (n : Nat) : rate n ≤ 9
theorem rate_le (n : Nat) : rate n ≤ 9 := rate_bound n
def twice (n : Nat) := n + n
axiom twice_big (n : Nat) : n ≤ twice n
theorem needs_it (n : Nat) : rate n < 10 := sorry
theorem can_do_without (n : Nat) : n ≤ twice n := sorry
"""


async def test_a_proof_that_needs_an_axiom_is_reported_and_one_without_is_preferred(lean_file):
    report = await prove_file(lean_file(TRUSTING), Options(budget=8))
    barred, proved = report.results
    assert barred.reason == "A proof was found, but it depends on the axiom `rate_bound`."
    assert (barred.status, barred.proofs, barred.edits) == ("open", [], [])
    assert proved.status == "proved" and "twice_big" not in proved.axioms
    assert "rate n < 10 := sorry" in report.after


def test_a_tactic_s_name_allows_no_axiom_that_only_has_that_word():
    used = {"t._native.bv_decide.ax_1_5", "my_bv_decide", "t.bv_decide", "t._native.decide.ax_1"}
    assert forbidden(used, {"bv_decide"}) == used - {"t._native.bv_decide.ax_1_5"}
