"""How well a run's proofs and open lemmas read, and what each of the prover's moves did."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from prover.results import Status
from prover.search.statements import MAX_LINES

_SIMP_ALL = re.compile(r"\bsimp_all\b(?:[^\n;|\[\])]|\([^()]*\)|\[(?:[^\[\]]|\[[^\]]*\])*\])*")
_STATEMENT = re.compile(r"theorem \S+(.*):= by sorry", re.DOTALL)


def counts(results: Sequence[dict[str, Any]]) -> dict[str, int]:
    """Count proofs, open results and lemmas in the `results` of `prove --json --trees`."""
    proved = [result for result in results if result["status"] == Status.PROVED]
    unproved = [result for result in results if result["status"] == Status.OPEN]
    lemmas = [lemma for result in unproved for lemma in result.get("open_goals", ())]
    return {
        "proofs": sum("proofs" in result for result in proved),
        "fragile": sum(any(map(is_fragile, _scripts(result))) for result in proved),
        "open": sum("open_goals" in result for result in unproved),
        "progress": sum(bool(result.get("proofs")) for result in unproved),
        "restated": sum(map(restates, unproved)),
        "lemmas": len(lemmas),
        "short": sum(lemma.count("\n") < MAX_LINES for lemma in lemmas),
    }


def moves(results: Sequence[dict[str, Any]]) -> tuple[dict[str, int], dict[str, float]]:
    """For each move, the proved declarations that have it, and the seconds that it took."""
    proofs: Counter[str] = Counter()
    seconds: dict[str, float] = {}
    for result in results:
        trees = result.get("trees", ())
        if result["status"] == Status.PROVED:
            proofs.update({move for tree in trees for move in tree.get("proof_moves", ())})
        for move, spent in (pair for t in trees for pair in t.get("move_seconds", {}).items()):
            seconds[move] = round(seconds.get(move, 0) + spent, 3)
    return dict(proofs), seconds


def is_fragile(script: str) -> bool:
    """Whether it has `rename_i`, or a `simp_all` whose goals a later tactic takes up."""
    if re.search(r"\brename_i\b", script):
        return True
    for found in _SIMP_ALL.finditer(script):
        rest = script[found.end() :]
        if rest.startswith(";"):
            return True
        line = script[: found.start()].rpartition("\n")[2]
        following = rest.partition("\n")[2].partition("\n")[0]
        margin = len(line) - len(line.lstrip(" ·"))
        # On an arm's own line it is the whole arm, and the next line is another arm.
        is_arm = "=>" in line
        if not is_arm and following.strip() and len(following) - len(following.lstrip()) >= margin:
            return True
    return False


def restates(result: dict[str, Any]) -> bool:
    """Whether one of its open lemmas is the goal of one of its holes, but for the binders' form."""
    goals = [_tokens(tree["goal"]) for tree in result.get("trees", ())]
    lemmas = (_STATEMENT.fullmatch(lemma) for lemma in result.get("open_goals", ()))
    return any(_tokens(lemma[1]) in goals for lemma in lemmas if lemma)


def _tokens(signature: str) -> list[str]:
    return re.findall(r"\w+|[^\w\s∀,:(){}→]", signature)


def _scripts(result: dict[str, Any]) -> Iterator[str]:
    for proof in result.get("proofs", ()):
        yield proof["script"]
        yield from (helper["script"] or "" for helper in proof["helpers"])
