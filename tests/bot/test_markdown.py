"""Users' text stays text. A CommonMark parser with GitHub's extensions is the judge."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.markdown import block, code, prose
from bot.publishing.publisher import Publisher
from tests.bot.harness import specs

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"`@#<>[]()*_~|\\!&$:-'\"\n\r\t a1.",
    "```",
    "@team",
    "<img src=x>",
    "www.a.org",
    "\u202e",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
HOSTILE = "-x` @team <img src=x> ``` </details> [a](//b) fixes #1\n```suggestion\n--> @team"
seeded = settings(derandomize=True, max_examples=400, deadline=None, database=None)


def tokens(markdown):
    return [leaf for token in PARSER.parse(markdown) for leaf in token.children or [token]]


def outside_code(markdown):
    """All that GitHub could make a mention, a link or HTML of."""
    live = [token for token in tokens(markdown) if token.type not in ("code_inline", "fence")]
    return " ".join(token.content + token.attrs.get("href", "") for token in live)


@seeded
@given(TEXTS)
def test_a_name_is_one_code_span(text):
    [span] = PARSER.parseInline(code(text))[0].children
    assert span.type == "code_inline"
    assert span.content.split() == re.sub("\u202e", "\ufffd", text).split()


@seeded
@given(TEXTS)
def test_a_block_cannot_be_left(text):
    assert [token.type for token in tokens(block(text))] == ["fence"]


@seeded
@given(TEXTS)
def test_prose_holds_only_words_and_code(text):
    sentence = f"Why: {prose(text)}"
    assert {token.type for token in tokens(sentence)[1:-1]} <= {"text", "code_inline"}
    assert not re.search(r"[@#<>$\[]|www\.", outside_code(sentence))


def test_an_ordinary_sentence_is_left_alone():
    sentence = "It follows from `Foo.bar`, which isn't proved (tried 1,000 times in 0.5 s)."
    assert prose(sentence) == sentence


def test_hostile_names_and_messages_stay_text_everywhere(bot, repo):
    path = "-a b`) @team <img src=x>.lean"
    text = specs("false", "hard", "leans", "broken", "data", "easy")
    pull = repo.open_pull({path: text}, branch="-`@team<img>")
    job = bot.start(pull)
    found = bot.search(pull, job)
    found.files[0].errors.append(HOSTILE)
    for result in found.files[0].results:
        result.declaration = result.reason = result.failing_clause = HOSTILE
        result.remarks = result.open_goals = result.axioms = [HOSTILE]
        if result.counterexample:
            result.counterexample = result.observed = {HOSTILE: HOSTILE}
    bot.publish(pull, job, found)
    assert repo.git("log", "-1", "--format=%B", pull.head).split() == (
        ["Prove", "1", "declaration", "Found", "by", "lemmabot", "and", "checked", "by", "Lean."]
    )
    said = [comment.body for comment in pull.comments + pull.review_comments]
    said.append(pull.checks()[0].summary)
    pull.push({"B.lean": ""})
    Publisher(bot.ctx, bot.start(pull)).fail(HOSTILE)
    said.append(pull.checks()[0].summary)

    assert len(said) == 7
    for body in said:
        assert "@team" in body
        assert not re.search("@team|<img|//b|#1", outside_code(body))
    suggestions = [t for body in said for t in tokens(body) if t.info == "suggestion"]
    assert len(suggestions) == 2
