"""The requests about goals: `adopt`, `lemma`, `show`, `run` and `probe`."""

import contextlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from prover.lean.plain.commands import Piece
from prover.lean.plain.document import EXPLICITLY
from prover.lean.plain.facts import SORRY
from prover.lean.plain.file import IMPORTED
from prover.lean.plain.goals import LATER, Answer, Failed, HeldGoal, attempt, successors
from prover.lean.plain.lean import Lean
from prover.lean.plain.messages import Message
from prover.lean.plain.states import State
from prover.lean.plain.tokens import code, words
from prover.lean.session import Json

_STANDARD = {"propext", "Classical.choice", "Quot.sound", LATER}
_QUIET = " -verbose"
_TYPED = "".join(
    f"set_option pp.{name} true in "
    for name in ("funBinderTypes", "coercions.types", "numericTypes")
)
_STYLES = ("", _TYPED, _TYPED + EXPLICITLY)


class Tactics:
    def __init__(self, lean: Lean) -> None:
        self.lean = lean
        self.goals: dict[str, HeldGoal] = {}
        self._parses: dict[str, bool] = {}
        self._for_grind: dict[Piece, dict[str, bool]] = {}

    def adopt(self, request: Json) -> Json:
        goal = self.goals[request["goal"]]
        if goal.otherwise:
            with contextlib.suppress(Failed):
                return self._introduce(goal, request)
        return self._introduce(goal.otherwise or goal, request)

    def lemma(self, request: Json) -> Json:
        return self._introduce(self.goals[request["goal"]].stating(request["signature"]), request)

    def show(self, request: Json) -> Json:
        goal = self.goals[request["goal"]]
        assert goal.state
        signature = None if request.get("briefly") else self._signature(goal, request)
        return {"text": goal.state.text, "signature": signature, "arguments": goal.state.arguments}

    def run(self, request: Json) -> Json:
        goal, script = self.goals[request["goal"]], request["script"]
        lemmas = self.assumed(request)
        quiet = self._quieten(goal, script)
        answer = self.attempt(goal, quiet, request, lemmas).checked()
        if answer.left and request.get("closes", True):
            raise Failed("unsolved goals\n" + "\n\n".join(answer.left))
        tidy = _tidied(quiet, answer.messages)
        tidy = tidy.replace(f"grind{_QUIET}", "grind") if quiet != script else tidy
        tidy = self._fewer_arguments(goal, tidy, request, lemmas)
        if not {"sorry", "admit", SORRY, LATER}.isdisjoint(words(tidy)):
            raise Failed("the script uses `sorry`")
        names = {f"{goal.piece.namespace}.{name}".lstrip("."): name for name in lemmas}
        left = successors(replace(goal, assumed={**goal.assumed, **lemmas}), quiet, answer)
        edit = {"start": 0, "stop": len(script.encode()), "text": tidy}
        return {
            "goals": [self._hold(f"{request['id']}.{n}", each) for n, each in enumerate(left)],
            "unsound": _unsound(goal, tidy, answer.axioms.difference(names)),
            "used": [name for full, name in names.items() if full in answer.axioms],
            "found": [edit] if tidy != script else [],
            "simp": [],
            "grind": [],
        }

    def probe(self, request: Json) -> Json:
        return {"known": self.parsing(self.goals[request["goal"]], request["scripts"])}

    def parsing(self, goal: HeldGoal, scripts: Iterable[str]) -> list[str]:
        """Those of our own one-line `scripts` that are tactics under the file's imports."""
        scripts = list(scripts)
        if new := [script for script in scripts if script not in self._parses]:
            lines = [f"example : True := by first | exact True.intro | {s}\n" for s in new]
            said = self.below(goal, lines)
            for script, messages in zip(new, said, strict=True):
                self._parses[script] = not any(message.is_error for message in messages)
        return [script for script in scripts if self._parses[script]]

    def taken_by_grind(self, goal: HeldGoal, names: Sequence[str]) -> list[str]:
        """Those of `names` that `grind` neither refuses nor has already.

        Each is tried by itself, since one bad argument stops `grind`.
        """
        known = self._for_grind.setdefault(goal.piece, {})
        if new := [name for name in names if name not in known]:
            said = self.below(goal, [f"example : True := by grind [{name}]\n" for name in new])
            known |= {name: not messages for name, messages in zip(new, said, strict=True)}
        return [name for name in names if known[name]]

    def below(self, goal: HeldGoal, commands: list[str]) -> list[list[Message]]:
        """Lean's messages for each of these one-line commands, put above the goal's command."""
        text = "".join(commands)
        said = self.lean.attempt(goal.above, text, 60)
        if said is None:
            raise Failed("timeout")
        by_line: list[list[Message]] = [[] for _ in commands]
        for message in said:
            by_line[min(text.count("\n", 0, message.start), len(commands) - 1)].append(message)
        return by_line

    def assumed(self, request: Json) -> dict[str, str]:
        lemmas = {each["name"]: self.goals[each["goal"]] for each in request.get("lemmas", ())}
        return {name: goal.signature for name, goal in lemmas.items()}

    def attempt(
        self, goal: HeldGoal, script: str, request: Json, lemmas: dict[str, str] | None = None
    ) -> Answer:
        heartbeats, seconds = (
            request.get("heartbeats", 200_000),
            request.get("milliseconds", 10_000),
        )
        return attempt(
            self.lean, goal, script, heartbeats=heartbeats, seconds=seconds / 1000, lemmas=lemmas
        )

    def _introduce(self, goal: HeldGoal, request: Json) -> Json:
        # With no heartbeats for the script, those that the declaration needs are found.
        answer = self.attempt(goal, "skip", request | {"heartbeats": 0}).checked()
        if len(found := successors(goal, "skip", answer)) != 1:
            raise Failed("the hole does not have one goal")
        held = self._hold(request["id"], found[0])
        return held | {"renamed": [*goal.renamed, *held["renamed"]]}

    def _hold(self, name: str, goal: HeldGoal) -> Json:
        assert goal.state
        self.goals[name] = goal
        return {
            "goal": name,
            "renamed": list(goal.state.renamed),
            "footprint": goal.state.size,
            "statement": goal.state.digest,
            "names": "",
        }

    def _signature(self, goal: HeldGoal, request: Json) -> str | None:
        """The plainest text of the goal that, stated as a lemma, proves it."""
        assert goal.state
        use = " ".join(["exact _lemmabot_goal", *goal.state.arguments])
        for style in _STYLES:
            options = f"set_option pp.proofs true in {style}"
            with contextlib.suppress(Failed, IndexError):
                shown = self.attempt(goal, f"{options}trace_state", request).checked().messages[0]
                signature = State.read(shown.text).signature()
                self.attempt(goal, use, request, {"_lemmabot_goal": signature}).checked()
                return signature
        return None

    def _fewer_arguments(
        self, goal: HeldGoal, script: str, request: Json, lemmas: dict[str, str]
    ) -> str:
        """Cut the long list of a `grind` script down to what `grind?` says that it used."""
        call = re.fullmatch(r"grind( .*?)? \[(.*,.*,.*)\]", script)
        if not call or lemmas:
            return script
        with contextlib.suppress(Failed):
            said = self.attempt(goal, script.replace("grind", "grind?", 1), request).messages
            used = set(re.findall(r"[\w'!?]+", " ".join(message.text for message in said)))
            kept = [a for a in call[2].split(", ") if re.split(r"[. ]", a)[-1] in used]
            short = f"grind{call[1] or ''}" + (f" [{', '.join(kept)}]" if kept else "")
            if short != script:
                self.attempt(goal, short, request).checked()
            return short
        return script

    def _quieten(self, goal: HeldGoal, script: str) -> str:
        """Add `-verbose` to each `grind` in `script`, if this Lean takes that option.

        A failing `grind` spends longer on its diagnostics than on its search.
        """
        if "grind" not in script or _QUIET in script:
            return script
        if _QUIET not in self._parses:
            [said] = self.below(goal, [f"example : True := by grind{_QUIET}\n"])
            self._parses[_QUIET] = not any(message.is_error for message in said)
        if self._parses[_QUIET]:
            for token in reversed(code(script)):
                if token.text == "grind":
                    script = script[: token.end] + _QUIET + script[token.end :]
        return script


def _tidied(script: str, messages: Iterable[Message]) -> str:
    """`script` with what `exact?` and its like found written in, and unused arguments dropped."""
    limit = len(script)
    for message in sorted(messages, key=lambda message: -message.start):
        before, after = script[: message.start], script[message.end :]
        if message.end > limit:
            continue
        if found := re.fullmatch(r"Try this:\s*(?:\[apply\] )?(.*)", message.text, re.DOTALL):
            script = before + " ".join(found[1].split()) + after
        elif message.kind == "linter.unusedSimpArgs":
            script = f"{before}\0{after}"
        else:
            continue
        limit = message.start
    script = re.sub(r"\s*,\s*\0", "", re.sub(r"\0\s*,\s*", "", script))
    return re.sub(r" ?\[\s*\0\s*\]", "", script)


def _unsound(goal: HeldGoal, script: str, axioms: frozenset[str]) -> list[tuple[str, list[str]]]:
    """The axioms that the script brought in, each with the declaration that it likely came from."""
    found = [(axiom, [axiom]) for axiom in sorted(axioms - goal.axioms - _STANDARD - {SORRY})]
    if SORRY in axioms - goal.axioms:
        blamed = [piece.name for piece in goal.file.blame(script, goal.piece)]
        found += [(name, [SORRY]) for name in blamed or [IMPORTED]]
    return found
