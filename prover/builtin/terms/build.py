"""New terms, equal to the same terms read from Lean. Lean infers their implicit arguments."""

from collections.abc import Sequence
from functools import reduce

from prover.builtin.terms import types
from prover.builtin.terms.term import PROP, Kind, Term, var
from prover.builtin.terms.types import BOOL, INT, NAT

COMPARISONS = {"=": "Eq", "≠": "Ne", "≤": "LE.le", "<": "LT.lt", "≥": "GE.ge", ">": "GT.gt"}
OPERATIONS = {
    "+": "HAdd.hAdd",
    "-": "HSub.hSub",
    "*": "HMul.hMul",
    "/": "HDiv.hDiv",
    "%": "HMod.hMod",
    "^": "HPow.hPow",
    "++": "HAppend.hAppend",
    "max": "Max.max",
    "min": "Min.min",
    "&&": "Bool.and",
    "||": "Bool.or",
    "∧": "And",
}


def call(name: str, *args: Term, type: Term = PROP) -> Term:
    """A constant at its explicit arguments."""
    return Term(Kind.CALL, name, args, type)


def number(value: int, type: Term = NAT) -> Term:
    return Term(Kind.LITERAL, str(value), typed=type)


ZERO, ONE = number(0), number(1)
TRUE, FALSE = call("Bool.true", type=BOOL), call("Bool.false", type=BOOL)
TRIVIAL = call("True")


def forall(variable: Term, body: Term) -> Term:
    return Term(Kind.FORALL, variable.name, (variable.type, body), PROP)


def function(variables: Sequence[Term], body: Term) -> Term:
    for v in reversed(variables):
        body = Term(Kind.FUN, v.name, (v.type, body), types.arrow(v.type, body.type))
    return body


def exists(variable: Term, body: Term) -> Term:
    return call("Exists", function([variable], body))


def implies(premise: Term, conclusion: Term) -> Term:
    return Term(Kind.FORALL, "_", (premise, conclusion), PROP)


def conjunction(claims: Sequence[Term]) -> Term:
    return _joined("And", claims) if claims else TRIVIAL


def disjunction(claims: Sequence[Term]) -> Term:
    return _joined("Or", claims)


def _joined(connective: str, claims: Sequence[Term]) -> Term:
    return reduce(lambda rest, claim: call(connective, claim, rest), reversed(claims))


def negation(claim: Term) -> Term:
    return claim.args[0] if claim.calls("Not") else call("Not", claim)


def as_claim(test: Term) -> Term:
    """A Boolean as the proposition that it is true. A proposition stays as it is."""
    if test.calls("Decidable.decide"):
        return test.args[0]
    return test if test.is_claim else call("Eq", test, TRUE)


def as_test(claim: Term) -> Term:
    """A proposition as a Boolean. A Boolean stays as it is."""
    if claim.calls("Eq") and claim.args[1] == TRUE:
        return claim.args[0]
    return call("Decidable.decide", claim, type=BOOL) if claim.is_claim else claim


def equation(left: Term, right: Term) -> Term:
    """`left = right`, or `↔` if either is a proposition."""
    if left.is_claim or right.is_claim:
        return call("Iff", as_claim(left), as_claim(right))
    return call("Eq", left, right)


def compare(left: Term, sign: str, right: Term) -> Term:
    """A natural number that is compared with an integer is cast."""
    if INT in (left.type, right.type):
        left, right = as_type(left, INT), as_type(right, INT)
    return call(COMPARISONS[sign], left, right)


def order(sign: str, type: Term) -> Term:
    """The comparison as a function of two values."""
    a, b = var("x1", type), var("x2", type)
    return function([a, b], compare(a, sign, b))


def operate(left: Term, sign: str, right: Term) -> Term:
    return call(OPERATIONS[sign], left, right, type=left.type)


def as_type(value: Term, type: Term) -> Term:
    """A natural number as an integer, or the reverse. Any other value stays as it is."""
    if {value.type, type} != {NAT, INT}:
        return value
    if value.number is not None:
        return number(value.number, type)
    return call("Nat.cast" if type == INT else "Int.toNat", value, type=type)


def plus(left: Term, right: Term) -> Term:
    if 0 in (left.number, right.number):
        return right if left.number == 0 else left
    return operate(left, "+", right)


def successor(value: Term) -> Term:
    return operate(value, "+", number(1, value.type))


def predecessor(value: Term) -> Term:
    return operate(value, "-", number(1, value.type))


def choice(test: Term, yes: Term, no: Term) -> Term:
    return call("ite", test, yes, no, type=yes.type)


def pair(first: Term, second: Term) -> Term:
    return call("Prod.mk", first, second, type=types.of("Prod", first.type, second.type))


def components(whole: Term) -> list[Term]:
    """The two parts of a pair. Any other value has none."""
    if whole.type.head != "Prod":
        return []
    first, second = whole.type.args
    return [call("Prod.fst", whole, type=first), call("Prod.snd", whole, type=second)]


def none(type: Term) -> Term:
    return call("Option.none", type=type)


def some(value: Term) -> Term:
    return call("Option.some", value, type=types.of("Option", value.type))


def empty(type: Term) -> Term:
    """The list, the array or the string with no element."""
    nil = call("List.nil", type=types.of("List", types.element(type)))
    if type == types.STRING:
        return Term(Kind.LITERAL, '""', typed=type, frame='[["string",""]]')
    return nil if type.head == "List" else call("List.toArray", nil, type=type)


def cons(head: Term, tail: Term) -> Term:
    return call("List.cons", head, tail, type=tail.type)


def singleton(value: Term) -> Term:
    return cons(value, empty(types.of("List", value.type)))


def member(value: Term, whole: Term) -> Term:
    return call("Membership.mem", whole, value)


def length(sequence: Term) -> Term:
    name = "Array.size" if sequence.type.head == "Array" else "List.length"
    return call(name, sequence, type=NAT)


def at(sequence: Term, index: Term) -> Term:
    return call("GetElem?.getElem!", sequence, index, type=types.element(sequence.type))


def as_list(sequence: Term) -> Term:
    if sequence.type.head == "List":
        return sequence
    items = types.of("List", types.element(sequence.type))
    return call(f"{sequence.type.head}.toList", sequence, type=items)


def take(sequence: Term, count: Term) -> Term:
    if sequence.type.head == "Array":
        return call("Array.take", sequence, count, type=sequence.type)
    return call("List.take", count, sequence, type=sequence.type)


def drop(items: Term, count: Term) -> Term:
    return call("List.drop", count, items, type=items.type)


def reverse(items: Term) -> Term:
    return call("List.reverse", items, type=items.type)


def neutrals(type: Term) -> list[Term]:
    """The values that an accumulator of this type usually starts from."""
    if type in types.NUMBERS:
        return [number(0, type), number(1, type)]
    return [empty(type)] if type.head in (*types.SEQUENCES, "String") else []
