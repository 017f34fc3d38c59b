"""The built-in policy for a goal that is known only as text, as it is without the bridge.

It tries tactics, and learns from Lean's answer which of them apply.
"""

import itertools
import re
from collections.abc import AsyncGenerator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from prover.search.attempt import Author, Proposal
from prover.search.checker import Json
from prover.search.hints import mention
from prover.search.node import Node, State
from prover.search.script import call, without, words
from prover.search.tree import Tree

MAX_THEOREMS = 16
MAX_CHOICES = 4
MAX_HINTS = 8
STUCK_COST = 0.3
WAIT_COST = 0.2
# Tactics that only some imports provide, cheapest first.
_IMPORTED = ("positivity", "linarith", "ring", "norm_num", "nlinarith", "aesop")
_NO_CASES = re.compile(r"(?:Type|Sort|Prop|Int|U?Int\d+|BitVec|Char|String|[^\Wℕ])\b|.*→")
_MONADS = (
    "bind, pure, throw, throwThe, MonadExceptOf.throw, Except.bind, Except.pure, StateT.bind, "
    "StateT.pure, StateT.run, Option.bind_eq_some_iff"
)
_UNBOUNDED = r"\b(?:Nat|Int|List|Array|String|Type|U?Int8)\b|[ℕℤ→]|\d\d"

Option = tuple[float, Proposal]
"""A proposal, and the cost at which its turn comes."""


@dataclass
class TextGoal:
    node: Node
    outline: Json
    """Empty if Lean gave none."""

    @cached_property
    def history(self) -> list[str]:
        """The moves that led here, last first."""
        moves, node = [], self.node
        while node.origin and not node.is_lemma:
            moves.append(node.origin.move)
            node = node.origin.node
        return moves

    @property
    def target(self) -> str:
        return self.node.text.rpartition("⊢")[2].strip()

    def listed(self, key: str) -> list[str]:
        return list(self.outline.get(key, ()))

    @cached_property
    def hypotheses(self) -> list[Json]:
        return [local for local in self.outline.get("locals", ()) if local["is_proof"]]

    @cached_property
    def variables(self) -> list[Json]:
        return [local for local in self.outline.get("locals", ()) if not local["is_proof"]]

    @cached_property
    def theorems(self) -> list[str]:
        return self.listed("theorems")[:MAX_THEOREMS]

    @property
    def is_folded(self) -> bool:
        """Its target calls the project's definitions, and nothing in sight is recursive."""
        seen = {*self.listed("uses"), *(name for h in self.hypotheses for name in h["uses"])}
        recursive = [*self.definitions(recursive=True), *self.listed("relations")]
        return bool(set(self.listed("uses")) & set(self.definitions())) and seen.isdisjoint(
            recursive
        )

    def definitions(self, *, recursive: bool | None = None) -> list[str]:
        listed = self.outline.get("definitions", ())
        return [d["spelling"] for d in listed if recursive in (None, d["recursive"])]

    def grind(self, *lists: Sequence[str], options: str = "") -> str:
        taken = self.listed("for_grind")
        return call(f"grind{options}", (name for names in lists for name in names if name in taken))


async def rounds(node: Node, tree: Tree, policy: Author) -> AsyncGenerator[float]:
    """Yield the cost of each round, and run it when resumed, as `Policy.rounds` does."""
    siblings = node.origin.subgoals if node.origin else []
    # A step that has left goals which do not close at once is likely the wrong one.
    if stuck := sum(other.state == State.OPEN and other.id in _tried(tree) for other in siblings):
        yield STUCK_COST * stuck
    _tried(tree).add(node.id)
    outline = await tree.checker.ask("outline", goal=node.goal)
    goal = TextGoal(node, {} if "error" in outline else outline)
    imported = await tree.checker.ask("probe", goal=node.goal, scripts=_IMPORTED)
    use = [name for name in tree.hints.use if await _is_in_scope(tree, name)]
    options = [*_hinted(goal, use, tree.hints.induct)]
    options += [*_closers(goal, imported.get("known", ())), *_reshaping(goal), *_analysis(goal)]
    scripts = set()
    for cost, proposal in sorted(options, key=lambda option: option[0]):
        if proposal.script in scripts:
            continue
        scripts.add(proposal.script)
        if cost:  # The proof most likely lies below a step that was taken, so other moves wait.
            yield cost + (WAIT_COST if any(step.alive for step in node.steps) else 0)
        if node.state == State.OPEN:
            await _propose(node, tree, policy, proposal)


async def _is_in_scope(tree: Tree, name: str) -> bool:
    known: dict[str, bool] = tree.memory.setdefault(f"{__name__}.hints", {})
    if name not in known:
        known[name] = not (await mention(tree.checker, tree.root.goal, name)).error
    return known[name]


def _tried(tree: Tree) -> set[int]:
    """The nodes on which the first closers were run."""
    tried: set[int] = tree.memory.setdefault(__name__, set())
    return tried


async def _propose(node: Node, tree: Tree, policy: Author, proposal: Proposal) -> None:
    """If it turns out to rest on unproved theorems, also propose it without them."""
    known = len(node.steps)
    await tree.propose(node, proposal, policy=policy)
    unproved = {name for step in node.steps[known:] for name in step.rests_on}
    if unproved and (script := without(proposal.script, unproved)):
        await tree.propose(node, replace(proposal, script=script), policy=policy)


def _close(cost: float, script: str, heartbeats: int = 2000) -> Option:
    return cost, Proposal(script=script, heartbeats=heartbeats)


def _step(cost: float, script: str, move: str, *, below: float, safe: bool = True) -> Option:
    """`below` is how far down the agenda the goals that it leaves start."""
    return cost, Proposal(
        script=script, closes=False, safe=safe, move=move, cost=below, heartbeats=8000
    )


def _hinted(goal: TextGoal, use: Sequence[str], induct: Sequence[str]) -> Iterator[Option]:
    """What a person's hints ask for, before anything else."""
    for name in induct[goal.history.count("induction") :][:1]:
        subject = next((x for x in (*goal.variables, *goal.hypotheses) if x["name"] == name), None)
        script = _induction(goal, subject) if subject else f"fun_induction {name}"
        yield _step(0, script, "induction", below=-0.3, safe=bool(subject))
    if use:
        unfoldable = [name for name in goal.definitions() if name in goal.listed("for_grind")]
        yield _close(0, call("grind", [*unfoldable, *use]), 8000)
        yield _close(0, call("simp_all", [*goal.definitions(), *use]), 8000)
        yield _close(0.1, call("solve_by_elim", use))
        yield _step(0.1, call("simp only", use) + " at *", "rewrite", below=0.1)
    for name in use if "apply" not in goal.history else ():
        yield _step(0.2, f"apply {name}", "apply", below=0.1, safe=False)


def _closers(goal: TextGoal, imported: Iterable[str]) -> Iterator[Option]:
    definitions, theorems, text = goal.definitions(), goal.theorems, goal.node.text
    relations = goal.listed("relations")
    if not goal.listed("uses") and not relations and re.search(r"\b(?:Nat|Int|Fin)\b|[ℕℤ]", text):
        yield _close(0, "omega", 1000)
    if not goal.outline.get("locals"):
        yield _close(0, "decide", 1000)
    if goal.history[:1] != ["intro"]:
        yield _close(0, goal.grind(definitions, relations, theorems), 4000)
    yield _close(0.25 if goal.history else 0, goal.grind(definitions), 3000)
    if theorems:
        yield _close(0.45, goal.grind(relations, theorems), 3000)
        yield _close(0.9, call("simp", [*theorems, "*"]))
    if theorems or relations:
        yield _close(1.0, call("solve_by_elim", theorems))
    if hints := list(_instances(goal))[:MAX_HINTS]:
        yield _close(0.7, "\n".join([*hints, goal.grind(definitions)]), 4000)
    yield _close(1.0, "rfl", 1000)
    if "BitVec" in text:
        yield _close(0.6, "bv_omega", 5000)
    if goal.variables and not any(re.search(_UNBOUNDED, v["type"]) for v in goal.variables):
        yield _close(1.2, "decide +revert", 5000)
    for tactic in imported:
        yield _close(0.8, tactic, 10_000)
    yield _close(2.5 + 0.5 * len(goal.history), "exact?", 60_000)
    deeper = " (splits := 30) (ematch := 10)"
    yield _close(1.5, goal.grind(definitions, relations, theorems, options=deeper), 15_000)
    if not goal.history:
        yield _close(2.2, goal.grind(definitions), 60_000)


def _instances(goal: TextGoal) -> Iterator[str]:
    """Each universal hypothesis at the variables that have the type of its first binder."""
    for local in goal.hypotheses:
        if binder := re.match(r"\s*∀ \([^:]+ : ([^()]+)\)", local["type"]):
            values = (v["name"] for v in goal.variables if v["type"] == binder[1])
            yield from (f"have := {local['name']} {value}" for value in values)


def _reshaping(goal: TextGoal) -> Iterator[Option]:
    """Steps that say the same in another way."""
    target, last, uses = goal.target, goal.history[:1], goal.listed("uses")
    if target.startswith("∀") or ("→" in target and not target.startswith("∃")):
        yield _step(0.05, "intros", "intro", below=-0.1)
    if target.startswith("¬") or ("≠" in target and not re.search("[∧∨↔→]", target)):
        yield _step(0.3, "intro _", "intro", below=0.1)
    present = {*uses, *(name for local in goal.hypotheses for name in local["uses"])}
    if present.intersection(plain := goal.definitions(recursive=False)) and last != ["simp"]:
        cost, below = (0.05, -0.05) if goal.is_folded else (0.3, 0.15)
        yield _step(cost, call("simp only", plain) + " at *", "unfold", below=below)
    if last != ["simp"]:
        settled = bool({"induction", "cases", "split"} & set(last))
        script = call("simp_all", goal.definitions())
        yield _step(0.1 if settled else 0.4, script, "simp", below=0.2 if settled else 0.4)
    if re.search(r"\b(?:do|pure|throw)\b|>>=", goal.node.text) and "monad" not in goal.history[:2]:
        yield _step(0.12, f"simp only [{_MONADS}] at *", "monad", below=0.05)
    if (methods := goal.listed("methods")) and "methods" not in goal.history:
        yield _step(0.55, call("simp only", methods) + " at *", "methods", below=0.2)
    if goal.theorems and last != ["rewrite"]:
        script = call("simp_all", [*goal.definitions(), *goal.theorems])
        yield _step(0.5, script, "rewrite", below=0.4)
        yield _step(0.6, call("simp_all", goal.theorems), "rewrite", below=0.3)
    if goal.history.count("apply") < 2:
        for rank, name in enumerate(goal.theorems[: 2 * MAX_CHOICES]):
            yield _step(0.65 + 0.03 * rank, f"apply {name}", "apply", below=0.2, safe=False)
    if re.search(r"\b(?:match|if)\b", target):
        yield _step(0.1, "repeat' split", "split", below=0)
    for local in goal.hypotheses:
        name, type = local["name"], local["type"].strip()
        if re.search(r"\b(?:match|if)\b", type) and not type.startswith("∀"):
            yield _step(0.3, f"split at {name}", "split", below=0.2)
        if type.startswith("∃") or ("∧" in type and not type.startswith("∀") and local["uses"]):
            yield _step(0.3, f"obtain ⟨_, _⟩ := {name}", "intro", below=0.1)
    if re.search("[∧↔]", target) or set(uses) & set(goal.listed("relations")):
        yield _step(0.35, "constructor", "parts", below=0.1, safe=False)
    if target.startswith("∃"):
        for rank, local in enumerate(reversed(goal.variables[-MAX_CHOICES:])):
            script = f"refine ⟨{local['name']}, ?_⟩"
            yield _step(0.6 + 0.1 * rank, script, "witness", below=0.2, safe=False)
    if "=" in target and "ext" not in goal.history:
        yield _step(0.9, "ext", "ext", below=0.2)
    if "unroll" not in goal.history[:3]:
        for name in [name for name in goal.definitions(recursive=True) if name in uses][:2]:
            yield _step(1.0, f"unfold {name}", "unroll", below=0.3)


def _analysis(goal: TextGoal) -> Iterator[Option]:
    """Induction and cases: on a derivation, on a function's call, and on a variable."""
    again = 2.0 * goal.history.count("induction") + (0.6 if goal.is_folded else 0)
    cases = goal.history.count("cases")
    relations, recursive = set(goal.listed("relations")), set(goal.listed("recursive_types"))
    derivations = [
        local
        for local in goal.hypotheses
        if relations & set(local["uses"]) and not re.search("[→∀∃∧]", local["type"])
    ]
    # One about a compound term has the fewest cases.
    for rank, local in enumerate(sorted(derivations, key=lambda d: -len(d["type"]))[:MAX_CHOICES]):
        cost = 0.08 + 0.2 * rank + 0.2 * cases + (0 if goal.history else 0.1)
        yield _step(cost, f"cases {local['name']}", "cases", below=0.15)
    for local in [local for local in derivations if recursive & set(local["uses"])][:MAX_CHOICES]:
        yield _step(0.1 + again, _induction(goal, local), "induction", below=0)
        # Induction needs a variable for each index.
        if terms := re.findall(r"(?<= )(?:\((?:[^()]|\([^()]*\))*\)|\[\w*\])", local["type"]):
            names = _fresh(goal.node.text, len(terms))
            pairs = ", ".join(f"h{x} : {t} = {x}" for t, x in zip(terms, names, strict=True))
            script = f"generalize {pairs} at {local['name']}\ninduction {local['name']}"
            yield _step(0.25 + again, script, "induction", below=0.05)
    calls, loops = goal.listed("calls"), goal.definitions(recursive=True)
    for found in calls[:2] if "result" not in goal.history else ():
        yield _step(0.9, f"cases h{_fresh(goal.node.text, 1)[0]} : {found}", "result", below=0.2)
    for rank, found in enumerate([c for c in calls if c.split()[0] in loops][:MAX_CHOICES]):
        cost = 0.15 + 0.1 * rank + again
        yield _step(cost, f"fun_induction {found}", "induction", below=0.05, safe=False)
    stated = words(goal.target).union(*(words(local["type"]) for local in goal.hypotheses))
    subjects = [v for v in goal.variables if v["name"] in stated and not _is_opaque(v)]
    # Lists and trees before numbers, and those of the target first.
    subjects.sort(key=lambda v: (v["name"] not in words(goal.target), v["type"] in ("Nat", "ℕ")))
    inductive = [v for v in subjects if v["type"].split()[0] in {"List", "Nat", "ℕ", *recursive}]
    for rank, local in enumerate(inductive[:MAX_CHOICES]):
        yield _step(0.2 + 0.1 * rank + again, _induction(goal, local), "induction", below=0.1)
    for rank, local in enumerate(subjects[:MAX_CHOICES]):
        yield _step(0.6 + 0.1 * rank + 0.5 * cases, f"cases {local['name']}", "cases", below=0.3)


def _fresh(text: str, count: int) -> list[str]:
    names = (f"t{number}" for number in itertools.count())
    return list(itertools.islice((name for name in names if name not in text), count))


def _is_opaque(variable: Json) -> bool:
    return variable["name"].startswith("inst") or bool(_NO_CASES.match(variable["type"]))


def _induction(goal: TextGoal, subject: Json) -> str:
    """With every variable generalised that Lean lets us."""
    name, fixed = subject["name"], words(subject["type"])
    free = [
        variable["name"]
        for variable in goal.variables
        if variable["name"] not in {name, *fixed} and name not in words(variable["type"])
        if not variable["name"].startswith("inst")
        and not re.match("Type|Sort|.*→", variable["type"])
    ]
    return f"induction {name}" + (f" generalizing {' '.join(free)}" if free else "")
