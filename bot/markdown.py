"""Puts untrusted text into GitHub's Markdown so that it stays text."""

import re
from collections.abc import Iterable

# Control characters, and those that reorder the text around them.
UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
TOKEN = re.compile(r"(?:`[^`]+`|\S)+")
PLAIN = re.compile(
    r"""(?P<before>[("']*)
        (?: `(?P<code>[^`]+)` | (?P<word> [^\W\d_]+ (?:['/-][^\W\d_]+)* | \d+ (?:[.,]\d+)* %? ) )
        (?P<after>(?:'s)?[)"'.,:;?!]*)""",
    re.VERBOSE,
)


def clip(text: str, limit: int) -> str:
    """At most `limit` characters of `text`, with the unsafe ones replaced."""
    text = UNSAFE.sub("\N{REPLACEMENT CHARACTER}", text[: 2 * limit + 2].replace("\r\n", "\n"))
    return text if len(text) <= limit else text[: limit - 1] + "…"


def fence_for(text: str, at_least: int) -> str:
    """A run of backticks that is longer than any in `text`."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(longest + 1, at_least)


def code(text: str, limit: int = 200) -> str:
    """A code span, on one line. GitHub makes no mention, link or HTML of what is in one."""
    text = clip(" ".join(text.split()), limit) or " "
    ticks, pad = fence_for(text, 1), " " if "`" in text else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"


def block(text: str, language: str = "lean", limit: int = 4000) -> str:
    """A code block, cut to `limit` characters."""
    return verbatim(clip(text, limit), language)


def verbatim(text: str, language: str) -> str:
    """A code block that holds `text` unchanged, as a suggestion must."""
    fence = fence_for(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def prose(sentence: str, limit: int = 1500) -> str:
    """A sentence that may quote users' text. Whatever is not an ordinary word becomes code."""

    def safe(token: str) -> str:
        if not (parts := PLAIN.fullmatch(token)):
            return code(token)
        return f"{parts['before']}{parts['word'] or code(parts['code'])}{parts['after']}"

    return " ".join(map(safe, TOKEN.findall(clip(sentence, limit))))


def details(summary: str, body: str, *, fold: bool) -> str:
    """`body` under a heading. With `fold`, it is hidden until the reader clicks the heading."""
    if not fold:
        return f"{summary}:\n\n{body}"
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def names(items: Iterable[str], at_most: int = 12) -> str:
    """The first `at_most` items as code spans, and how many more there are."""
    items = list(items)
    rest = f" and {len(items) - at_most} more" if len(items) > at_most else ""
    return ", ".join(map(code, items[:at_most])) + rest
