"""Writing tactic scripts in place of holes, and helper theorems above their declaration."""

import re
import textwrap
from collections.abc import Iterable, Sequence

from prover.document.model import Declaration, Hole
from prover.document.text import column, line_start, newline_near, rest_of_line
from prover.results import Edit
from prover.search.proof import Helper, Lemma

WIDTH = 100
_QUIET_MVCGEN = "set_option mvcgen.warning false in"
_TAKES_WHAT_FOLLOWS = re.compile(r"\b(?:by|in|try|repeat|all_goals|any_goals)\b|[·|]|=>|--|\n ")
_LAYOUT_MATTERS = re.compile(r"""\b(?:match|let|have|do|by)\b|["\n]|' '""")


def fill(
    text: str, scripts: Iterable[tuple[Hole, str]], *, stated: bool, guarded: bool
) -> list[Edit]:
    """Replace holes, given from first to last, laying each script out like the code around it.

    If `stated`, a hole whose goal Lean would not know says what it is.
    A `guarded` script is bracketed and leaves the rest of its line in the same column, which is
    ugly but cannot change how its neighbours parse.
    """
    edits: list[Edit] = []
    end_column = 0
    for hole, script in scripts:
        start = hole.span.start
        at = column(text, start)
        if edits and edits[-1].end > start - at:
            at = end_column + start - edits[-1].end
        script = _clean(script)
        script = f"{_QUIET_MVCGEN}\n{script}" if _needs_quiet(script) else script
        if hole.shown and not guarded and _is_applied(text, hole):
            written = _applied(text, hole, script, at)
        else:
            script = f"show {hole.shown}\n{script}" if stated and hole.shown else script
            written = (_guarded if guarded else _natural)(text, hole, script, at)
        if written.startswith("\n"):
            start = len(text[:start].rstrip(" "))
        end_column = len(written.rpartition("\n")[2]) + (0 if "\n" in written else at)
        edits.append(Edit(start, hole.span.end, written.replace("\n", newline_near(text, start))))
    return edits


def insert_helpers(text: str, declaration: Declaration, helpers: Sequence[Helper]) -> list[Edit]:
    """Put `helpers` above the whole command, and above the comments that belong to it."""
    if not helpers:
        return []
    start = declaration.command.start
    margin = " " * column(text, start)
    block = "".join(f"{_theorem(helper, declaration.omit)}\n\n" for helper in helpers)
    site = line_start(text, start)
    if site < declaration.gap or text[site:start].strip():
        site, block = start, f"\n{block}{margin}"
    else:
        site, block = _above_comments(text, declaration.gap, site), textwrap.indent(block, margin)
    return [Edit(site, site, block.replace("\n", newline_near(text, site)))]


def statement(lemma: Lemma) -> str:
    """An open lemma as a command that compiles."""
    return _header("theorem", lemma, ":= by sorry")


def hang(prefix: str, script: str, at: int = 0) -> str:
    """`script` after `prefix`, its lines aligned, for a line that is already at column `at`."""
    first, _, rest = script.partition("\n")
    if not rest:
        return prefix + first
    return f"{prefix}{first}\n" + textwrap.indent(rest, " " * (at + len(prefix)))


def _natural(text: str, hole: Hole, script: str, at: int) -> str:
    before = text[line_start(text, hole.span.start) : hole.span.start]
    first, last = not before.strip(" ·"), _ends_line(text, hole)
    if not last and len(script) < WIDTH // 2 and not _TAKES_WHAT_FOLLOWS.search(script):
        script = script.replace("\n", "; ")
    simple = "\n" not in script and ";" not in script
    long = "\n" in script or at + len(script) > WIDTH
    margin = 2 + max(column(text, hole.anchor), at if first else 0)
    block = "\n" + textwrap.indent(script, " " * margin)
    if not hole.tactic:
        if not hole.bare:
            return hang("(by ", script, at) + ")"
        if simple and script.startswith("exact ") and script != "exact rfl" and not long:
            return script.removeprefix("exact ")
        return f"by{block}" if long and last else hang("by ", script, at)
    if hole.crowded and hole.bare and last and not before.strip():
        return hang("· ", script, at)
    if hole.crowded and not simple:
        return hang("{ ", script, at) + " }"
    if hole.alone and last and long and not first:
        return block
    if simple or hole.alone or (hole.bare and last and (first or "\n" not in script)):
        return hang("", script, at)
    return hang("(", script, at) + ")"


def _is_applied(text: str, hole: Hole) -> bool:
    before = text[line_start(text, hole.span.start) : hole.span.start]
    return not hole.tactic and bool(re.search(r"(?<![\w.])apply +$", before))


def _applied(text: str, hole: Hole, script: str, at: int) -> str:
    """The argument of `apply`, which tells a `by` block nothing of its goal."""
    opening = f"show {hole.shown} by"
    if not _ends_line(text, hole):
        return hang(f"({opening} ", script, at) + ")"
    if "\n" not in script and at + len(f"{opening} {script}") <= WIDTH:
        return f"{opening} {script}"
    return f"{opening}\n" + textwrap.indent(script, " " * (2 + column(text, hole.anchor)))


def _guarded(text: str, hole: Hole, script: str, at: int) -> str:
    opening, closing = ("{ ", " }") if hole.tactic else ("(by ", ")")
    written = hang(opening, script, at) + closing
    if _ends_line(text, hole):
        return written
    return f"{written}\n{' ' * column(text, hole.span.end)}"


def _ends_line(text: str, hole: Hole) -> bool:
    rest = rest_of_line(text, hole.span.end).strip()
    return not rest or rest.startswith("--")


def _clean(script: str) -> str:
    """Strip the comments at the script's end, which would swallow what follows the hole."""
    return re.sub(r'(?:\s*--[^\n"]*)+\Z', "", script.replace("\r\n", "\n").strip())


def _needs_quiet(script: str) -> bool:
    return bool(re.search(r"\bmvcgen\b", script)) and _QUIET_MVCGEN not in script


def _theorem(helper: Helper, omit: Sequence[str]) -> str:
    script = _clean(helper.script or "sorry")
    lines = [f"omit {' '.join(omit)} in"] if omit else []
    lines += [_QUIET_MVCGEN] if _needs_quiet(script) else []
    lines += [_header("private theorem", helper.lemma, ":= by"), textwrap.indent(script, "  ")]
    return "\n".join(lines)


def _header(keyword: str, lemma: Lemma, ending: str) -> str:
    line = f"{keyword} {lemma.name} {lemma.signature.strip()} {ending}"
    if len(line) <= WIDTH or _LAYOUT_MATTERS.search(lemma.signature):
        return line
    depth, claim = 0, 0
    for claim, character in enumerate(line, 1):  # noqa: B007
        if character in "([{⦃":
            depth += 1
        elif character in ")]}⦄":
            depth -= 1
        elif character == ":" and not depth:
            break
    wrapper = textwrap.TextWrapper(
        WIDTH - len(ending),
        subsequent_indent="    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    lines = wrapper.wrap(line[:claim]) + wrapper.wrap(f"   {line[claim : -len(ending)]}")
    return "\n".join(lines) + f" {ending}"


def _above_comments(text: str, gap: int, site: int) -> int:
    """The start of the comment lines that touch `site`. Between `gap` and it there is no code."""
    cursor, depth = site, 0
    while cursor > gap and gap <= (start := line_start(text, cursor - 1)) < cursor:
        line, cursor = text[start:cursor].strip(), start
        if not line and not depth:
            break
        if depth or not line.startswith("--"):
            depth += line.count("-/") - line.count("/-")
        if depth < 0:
            break
        # The comment that opens a file is about the file.
        if not depth and line_start(text, 0) < start:
            site = start
    return site
