"""Turning a proof that no longer compiles into one with holes, keeping the steps that work."""

import re
import time
from collections.abc import Iterator

from prover.document.draft import FileContext, view_of
from prover.document.lane import Lane
from prover.document.model import Declaration, Message, Outline
from prover.document.text import Patch, Span, column, newline_near
from prover.errors import Interrupted
from prover.results import Edit

MAX_CUTS = 24
MIN_SECONDS = 10

_MISSING_ARM = re.compile(r"[Aa]lternative [`'](\S+?)[`'] has not been provided")
_MISSING_CASES = re.compile(r"[Mm]issing cases:\n(.*)", re.DOTALL)


async def openings(context: FileContext, lane: Lane, declaration: Declaration) -> list[list[Edit]]:
    """Sets of edits that turn the errors into holes: the smallest, then one for the whole proof.

    Empty if what is broken is a statement or a program.
    """
    assert declaration.outline
    found = [await _cut_errors(context, lane, declaration)]
    # The steps that are kept may lead nowhere, now that the code has changed.
    if declaration.statement and (body := declaration.outline.body):
        text = lane.document.text
        margin = " " * (column(text, declaration.span.start) + 2)
        start = len(text[: body.start].rstrip(" "))
        anew = [_edit(text, Span(start, body.end), f" := by\n{margin}sorry")]
        if not found[0] or Patch(text, found[0]).text.split() != Patch(text, anew).text.split():
            seen = await _look(context, lane, declaration, anew)
            found.append(anew if seen and not seen[1] else None)
    return [edits for edits in found if edits]


async def _cut_errors(
    context: FileContext, lane: Lane, declaration: Declaration
) -> list[Edit] | None:
    edits: list[Edit] = []
    now, errors = declaration, lane.document.errors_in(declaration.span)
    deadline = time.monotonic() + max(context.options.budget / 2, MIN_SECONDS)
    for _ in range(MAX_CUTS):
        if not errors or not now.outline or time.monotonic() > deadline or context.stop.is_set():
            break
        patch = Patch(lane.document.text, edits)
        error = min(errors, key=lambda error: (_is_unsolved(error), error.span.start))
        for cut, is_guess in _cuts(patch.text, now.outline, error, is_program=not now.statement):
            seen = await _look(context, lane, declaration, patch.then([cut]))
            after = Patch(patch.text, [cut])
            others = {after.forward(e.span.start) for e in errors if e is not error} - {cut.start}
            if seen and not (is_guess and {e.span.start for e in seen[1]} - others):
                edits, (now, errors) = patch.then([cut]), seen
                break
        else:
            return None
    return None if errors else edits


async def _look(
    context: FileContext, lane: Lane, declaration: Declaration, edits: list[Edit]
) -> tuple[Declaration, list[Message]] | None:
    """The edited declaration and its errors, unless the edits cut out data."""
    try:
        seen = await view_of(context, lane, declaration, edits)
    except Interrupted:
        return None
    if not seen:
        return None
    view, document = seen
    await lane.session.forget([document.id])
    if any(hole.data for hole in view.declaration.holes):
        return None
    return view.declaration, document.errors_in(view.declaration.span)


def _cuts(
    text: str, outline: Outline, error: Message, *, is_program: bool
) -> Iterator[tuple[Edit, bool]]:
    """Ways to be rid of `error`, smallest first, each with whether it is only a guess.

    A guess counts only if it causes no other error.
    """
    at = error.span.start
    parts: list[tuple[Span, list[Span] | None]] = [(value, None) for value in outline.values]
    parts += [(argument, None) for argument in outline.arguments if is_program]
    parts += [(item, group) for group in outline.blocks + outline.arms for item in group]
    around = sorted((p for p in parts if p[0].start <= at < p[0].end), key=lambda p: _size(p[0]))
    end = around[0][0].end if around else error.span.end
    if (patterns := _missing(error)) and (arms := _first_within(outline.arms, at, len(text))):
        yield _append(text, arms, [f"| {pattern} => sorry" for pattern in patterns]), True
    if _is_unsolved(error) and (
        block := _first_within(outline.blocks, at, max(end, error.span.end))
    ):
        if len(block) > 1:
            hole = "· sorry" if text[block[-1].start] == "·" else "sorry"
            yield _append(text, block, [hole] * error.text.count("⊢")), True
        yield _edit(text, block[-1], "sorry"), True
        yield _append(text, block, ["all_goals sorry"]), True
    for part, group in around:
        if group and len(group) > 1:
            yield _drop(part, group), True
        if group in outline.arms:
            continue
        rest = Span(part.start, group[-1].end) if group else part
        if text[rest.start : rest.end] not in ("sorry", "all_goals sorry"):
            if group and rest != part:
                yield _edit(text, part, "sorry"), True
            yield _edit(text, rest, "sorry"), False


def _is_unsolved(error: Message) -> bool:
    return error.text.startswith("unsolved goals")


def _missing(error: Message) -> list[str]:
    if cases := _MISSING_CASES.match(error.text):
        return cases[1].strip().splitlines()
    return _MISSING_ARM.findall(error.text)


def _size(span: Span) -> int:
    return span.end - span.start


def _first_within(groups: list[list[Span]], start: int, end: int) -> list[Span] | None:
    inside = (group for group in groups if start <= group[0].start < end)
    return min(inside, key=lambda group: group[0].start, default=None)


def _append(text: str, group: list[Span], lines: list[str]) -> Edit:
    margin = " " * column(text, group[0].start)
    end = group[-1].end
    return _edit(text, Span(end, end), "".join(f"\n{margin}{line}" for line in lines))


def _drop(item: Span, group: list[Span]) -> Edit:
    index = group.index(item)
    if index:
        return Edit(group[index - 1].end, item.end, "")
    return Edit(item.start, group[1].start, "")


def _edit(text: str, span: Span, replacement: str) -> Edit:
    return Edit(span.start, span.end, replacement.replace("\n", newline_near(text, span.start)))
