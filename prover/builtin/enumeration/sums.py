"""Finds a number as a sum, product, maximum or minimum of others, from their values alone."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations

from prover.builtin.terms import build, types
from prover.builtin.terms.term import Term
from prover.refuter import Column

MAX_EXPONENT = 64
MAX_COMPARED = 40
MIN_INPUTS = 12

Values = tuple[int, ...]


def formulas(
    wanted: Column, type: Term, columns: Mapping[Term, Column], factors: Sequence[Term]
) -> Iterator[Term]:
    """Terms of `type` with the `wanted` values, the simplest first.

    Each is made of the numbers in `columns`: a product with one of `factors`, a sum of two such
    products, or the larger or smaller of two numbers.
    """
    places = [index for index, value in enumerate(wanted.values) if value is not None]
    if len(places) < MIN_INPUTS or not (target := _values(wanted, places)):
        return
    plain = {t: v for t, column in columns.items() if (v := _values(column, places))}
    terms = _first_of_each(
        (build.as_type(t, type), v) for t, v in plain.items() if t.type in (type, types.NAT)
    )
    scales = {
        factor: plain[factor] for factor in factors if factor in plain and factor.type == type
    }
    exponents = {
        term: values
        for term, values in plain.items()
        if term.type == types.NAT and term.free and max(values) <= MAX_EXPONENT
    }
    powers = _combined(scales, "^", exponents, operator.pow)
    simple = _first_of_each([*((t, v) for v, t in terms.items()), *powers])
    products = _combined(scales, "*", {t: v for v, t in simple.items()}, operator.mul)
    table = _first_of_each([*((t, v) for v, t in simple.items()), *products])
    if target in table:
        yield table[target]
    for values, first in table.items():
        second = table.get(tuple(map(operator.sub, target, values, strict=True)))
        if second and any(values) and values != target:
            yield build.operate(first, "+", second)
            break
    for sign, pick, within in (("max", max, operator.le), ("min", min, operator.ge)):
        bounded = [v for v in terms if v != target and all(map(within, v, target, strict=True))]
        for a, b in combinations(bounded[:MAX_COMPARED], 2):
            if tuple(map(pick, a, b, strict=True)) == target:
                yield build.operate(terms[a], sign, terms[b])
                break


def _values(column: Column, places: Sequence[int]) -> Values | None:
    found = [column.values[place] for place in places] if column.numbers else [None]
    return None if None in found else tuple(value or 0 for value in found)


def _first_of_each(
    pairs: Iterator[tuple[Term, Values]] | list[tuple[Term, Values]],
) -> dict[Values, Term]:
    table: dict[Values, Term] = {}
    for term, values in pairs:
        table.setdefault(values, term)
    return table


def _combined(
    lefts: Mapping[Term, Values],
    sign: str,
    rights: Mapping[Term, Values],
    compute: Callable[[int, int], int],
) -> Iterator[tuple[Term, Values]]:
    for left, a in lefts.items():
        for right, b in rights.items():
            yield build.operate(left, sign, right), tuple(map(compute, a, b, strict=True))
