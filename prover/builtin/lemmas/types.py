"""Types as Lean prints them, taken apart and put together."""

from prover.builtin.terms import Term, literal, make, unused, var

NUMBERS = ("Nat", "Int")
SEQUENCES = ("List", "Array", "String")


def split(type: str, separator: str) -> list[str]:
    """The parts between the separators that stand outside all parentheses."""
    parts: list[str] = []
    for piece in type.split(separator):
        if parts and parts[-1].count("(") > parts[-1].count(")"):
            parts[-1] += separator + piece
        else:
            parts.append(piece)
    return parts


def head(type: str) -> str:
    """`List` for `List Int`, `×` for a pair and `→` for a function."""
    symbols = (symbol for symbol in "→×" if len(split(type, f" {symbol} ")) > 1)
    return next(symbols, type.partition(" ")[0])


def bare(type: str) -> str:
    return type[1:-1] if type.startswith("(") and len(split(type, " ")) == 1 else type


def element(type: str) -> str:
    return "Char" if type == "String" else bare(type.partition(" ")[2])


def of(container: str, type: str) -> str:
    return f"{container} ({type})" if " " in type else f"{container} {type}"


def pair(type: str) -> tuple[str, str]:
    first, *rest = split(type, " × ")
    return bare(first), " × ".join(rest)


def neutrals(type: str) -> list[Term]:
    """The values that an accumulator of this type usually starts from."""
    if type in NUMBERS:
        return [literal("0", type), literal("1", type)]
    empty = {"List": "[]", "Array": "#[]", "String": '""'}.get(head(type))
    return [make(f"{empty} : {type}", type=type)] if empty else []


def fresh(type: str, taken: frozenset[str] | set[str], *, stem: str = "") -> Term:
    """A variable with a name that suits its type."""
    usual = {"List": "xs ys zs", "Array": "a b c", "Nat": "n m k", "String": "s t", "→": "f g"}
    names = f"{stem} {usual.get(head(type), 'x y z')}".split()
    return var(next((n for n in names if n not in taken), unused(names[0], taken)), type)
