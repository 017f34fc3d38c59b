"""Other ways to write a call of `simp` or `grind`. They are guesses, for Lean to check."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from prover.search.script import LIST, call, items

_CALL = re.compile(
    rf"(?P<head>(?:simp_all|simp|grind)(?: \([^()]*\)| only)*){LIST}(?: at (?P<places>[^;\n]+))?"
)
_SIMP_ALL = re.compile(rf"\bsimp_all{LIST}(?=$| <;>|;)", re.MULTILINE)
_OPEN_ENDED_SIMP = re.compile(r"^simp(?=$| \[| at )", re.MULTILINE)


@dataclass(frozen=True)
class Call:
    head: str
    """The tactic with its options."""
    arguments: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    """What stands after `at`."""

    def __str__(self) -> str:
        text = call(self.head, self.arguments)
        return f"{text} at {' '.join(self.places)}" if self.places else text


def parse(script: str) -> Call | None:
    """The script as a call, if it is just one."""
    if not (found := _CALL.fullmatch(script)):
        return None
    return Call(found["head"], items(found["arguments"]), tuple((found["places"] or "").split()))


def unwrapped(script: str) -> str:
    """The script with each list of arguments on one line, which Lean's suggestions are not."""
    return re.sub(r"(?<=,)\n +|(?<=only)\n +(?=\[)|(?<=\] at)\n +", " ", script)


def without_simp_all(script: str, *, leaves_goals: bool) -> Iterator[str]:
    """Scripts in which `simp?` stands for a `simp_all` that leaves goals, the narrowest first.

    Lean writes each `simp?` out as `simp only`. The last script is `simp_all?`, for where
    hypotheses have to simplify each other.
    """
    calls = (found for found in _SIMP_ALL.finditer(script) if leaves_goals or _is_followed(found))
    if not (found := next(calls, None)):
        return
    arguments = items(found["arguments"])
    alone, informed = call("simp?", arguments), call("simp?", [*arguments, "*"])
    texts = [alone, informed, f"{alone} at *"]
    if script[: found.start()][-1:] in ("", "\n"):
        texts.append(f"{alone} at *\n{informed}")
    for text in (*texts, call("simp_all?", arguments)):
        yield script[: found.start()] + text + script[found.end() :]


def absorbed(script: str, closer: str) -> str | None:
    """`grind` with the arguments of the `simp_all` that ends `script`, in place of both."""
    before, _, last = script.rpartition("\n")
    simp, grind = parse(last), parse(closer)
    if not (simp and grind and simp.head == "simp_all" and grind.head.startswith("grind")):
        return None
    both = replace(grind, arguments=(*grind.arguments, *_for_grind(simp)))
    return f"{before}\n{both}".lstrip("\n")


def squeezed(script: str) -> str:
    """The script with `simp?` for each `simp` that has no `only`."""
    return _OPEN_ENDED_SIMP.sub("simp?", script)


def joined(first: str, second: str) -> str | None:
    """One `simp only` that does the work of two."""
    one, other = parse(first), parse(second)
    if not (one and other and one.head == other.head == "simp only"):
        return None
    places = dict.fromkeys((*(one.places or ("⊢",)), *(other.places or ("⊢",))))
    where = ["*"] if "*" in places else sorted(places, key=lambda place: place == "⊢")
    arguments = (*one.arguments, *other.arguments)
    return str(Call(one.head, arguments, () if where == ["⊢"] else tuple(where)))


def common_closer(scripts: Sequence[str]) -> str | None:
    """`grind` or else `simp_all`, if a script is that, with the arguments of all the scripts."""
    calls = [found for found in map(parse, scripts) if found and not found.places]
    if grinds := [found.head for found in calls if found.head.startswith("grind")]:
        return call(max(grinds, key=len), (name for found in calls for name in _for_grind(found)))
    if any(found.head == "simp_all" for found in calls):
        return call("simp_all", (name for found in calls for name in found.arguments))
    return None


def _for_grind(found: Call) -> Sequence[str]:
    """Its arguments, but for those that mean something else to `grind`."""
    if found.head.startswith("grind"):
        return found.arguments
    return [argument for argument in found.arguments if argument[0] not in "←↓↑-*"]


def _is_followed(found: re.Match[str]) -> bool:
    """Whether the next tactic of the script works on what the match leaves."""
    rest = found.string[found.end() :]
    margin = found.string[: found.start()].rpartition("\n")[2].replace("·", " ")
    is_next_in_block = not margin.strip() and re.match(rf"\n{margin}\S", rest)
    return rest.startswith((" <;>", ";")) or bool(is_next_in_block)
