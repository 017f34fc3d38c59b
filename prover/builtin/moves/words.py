"""Machine words and bit vectors, bit by bit and by the SAT solver."""

from prover.builtin.goal import Goal
from prover.builtin.library import forms, stock
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.moves.hints import close_with_facts
from prover.builtin.terms import types
from prover.builtin.terms.term import Term, unique, unused
from prover.search.script import call

_BITWISE = [
    "HAnd.hAnd",
    "HOr.hOr",
    "HXor.hXor",
    "Complement.complement",
    "HShiftLeft.hShiftLeft",
    "HShiftRight.hShiftRight",
    "HAppend.hAppend/BitVec",
    "BitVec.extractLsb'",
    "BitVec.setWidth",
    "BitVec.signExtend",
    "BitVec.rotateLeft",
    "BitVec.rotateRight",
]
_ARITHMETIC = ("HAdd.hAdd", "HSub.hSub", "HMul.hMul", "HDiv.hDiv", "HMod.hMod")
_WIDTHS = {"UInt8": 8, "UInt16": 16, "UInt32": 32, "UInt64": 64}


def _is_word(type: Term) -> bool:
    return type.head in (*types.WORDS, "BitVec")


@move(Phase.CLOSE, cost=0.8)
async def word_arithmetic(goal: Goal) -> Rounds:
    if any(term.type.head == "BitVec" for term in goal.ground):
        yield 0
        await goal.close("bv_omega", heartbeats=5000)


@move(Phase.DIVIDE, cost=0.4, step_cost=0.1, limit=1)
async def compare_bits(goal: Goal) -> Rounds:
    """Prove two words equal at each bit: at any place, or else at each place in turn."""
    if not goal.target.calls("Eq") or goal.target_symbols.isdisjoint(_BITWISE):
        return
    type = goal.target.args[0].type
    computes = goal.target_symbols & {f"{name}/{type.head}" for name in _ARITHMETIC}
    if not _is_word(type) or computes or goal.own_calls(goal.target.walk(), recursive=False):
        return
    yield 0
    i, bound = unused("i", goal.names), unused("hi", goal.names)
    opening = f"ext {i} {bound}"
    if type.head != "BitVec":
        lemmas = goal.library.rewrites(forms.AS_BITS, goal.symbols | {"Eq", f"Eq/{type.head}"})
        opening = f"{call('simp only', lemmas)}\n{opening}"
    await goal.step(opening)
    width = type.args[0].number if type.head == "BitVec" else _WIDTHS.get(type.head)
    if width and width <= 64:
        yield 0.4
        each = f"revert {bound}\nrevert {i}\nsimp [Nat.forall_lt_succ_right']"
        await goal.step(f"{opening}\n{each}", heartbeats=40_000)


@move(Phase.CLOSE, cost=0.3)
async def solve_bits(goal: Goal) -> Rounds:
    """`bv_decide`, if the settings allow its axiom and the file imports it."""
    allowed = "bv_decide" in goal.tree.checker.axioms
    if allowed and any(_is_word(term.type) for term in goal.ground):
        yield 0
        await goal.close("bv_decide", heartbeats=40_000)


@move(Phase.CLOSE, cost=0.1)
async def bits_as_arithmetic(goal: Goal) -> Rounds:
    """A mask of low bits as a remainder, and `|||` of disjoint bits as a sum."""
    numbers = [t for t in goal.ground if t.type == types.NAT and len(t.args) == 2]
    masked = [t for t in numbers if t.calls("HAnd.hAnd") and _is_mask(t.args[1].number)]
    joined = [t for t in numbers if t.calls("HOr.hOr")]
    if not masked and not joined:
        return
    yield 0
    shifts = [t for t in numbers if t.calls("HShiftLeft.hShiftLeft", "HShiftRight.hShiftRight")]
    facts = []
    for term in shifts:
        lemma = "shiftLeft_eq" if "Left" in term.name else "shiftRight_eq_div_pow"
        facts.append(" ".join([f"Nat.{lemma}", *await goal.arguments(*term.args)]))
    for term in masked:
        [value], mask = await goal.arguments(term.args[0]), term.args[1].number or 0
        facts.append(
            f"show {value} &&& {mask} = {value} % {mask + 1} from"
            f" Nat.and_two_pow_sub_one_eq_mod _ {mask.bit_length()}"
        )
    casts = (t for t in goal.ground if t.head.endswith(".toNat") and t.args)
    words = (t.args[0] for t in casts if t.args[0].type.head in types.WORDS)
    facts += [f"{w.type.head}.toNat_lt {(await goal.arguments(w))[0]}" for w in words]
    widths = unique(t.args[1].number for t in shifts if t.args[1].number)
    if joined and (name := await goal.tree.offer(stock.DISJOINT_BITS.helper)):
        for term in joined:
            a, b = await goal.arguments(*term.args)
            facts += [f"{name} {pair} {k}" for k in widths for pair in (f"{a} {b}", f"{b} {a}")]
            facts.append(f"Nat.or_comm {a} {b}")
    await close_with_facts(goal, facts, heartbeats=5000)


def _is_mask(number: int | None) -> bool:
    return bool(number and not number & (number + 1))
