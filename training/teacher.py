"""Proofs for the lemmas that rollouts propose: the model's own, or else a teacher's."""

import logging
from collections.abc import Sequence

from model import material
from model.prompts import Mode, Prompts
from prover.errors import LemmabotError
from prover.options import Options
from prover.results import Status
from prover.search.policy import Policy
from training import pairs
from training.dataset import TrainingGoal
from training.pairs import Pair
from training.rebuild import Rebuilder

log = logging.getLogger(__name__)

# The student's one round ends by itself. This only stops a model that never answers.
STUDENT_SECONDS = 3600


async def completions(
    rebuilder: Rebuilder,
    lemma: TrainingGoal,
    templates: Prompts,
    *,
    student: Policy,
    teachers: Sequence[Policy],
    seconds: float,
) -> tuple[str | None, list[Pair]]:
    """Who proved the lemma, `student` or `teacher`, and the completions in that proof."""
    turns = {
        "student": Options(
            budget=STUDENT_SECONDS, builtin=False, policies=[student], material=material.gather
        ),
        "teacher": Options(budget=seconds, policies=teachers, material=material.gather),
    }
    for who, options in turns.items():
        try:
            result = await rebuilder.prove_lemma(lemma, options)
        except LemmabotError as error:
            log.warning("%s", error)
            break
        if result.status is Status.PROVED and any(result.material):
            kept = material.MATERIAL.validate_python(result.material[0])
            found = pairs.from_proof(templates, kept, result.proofs[0], {})
            return who, [pair for pair in found if pair.mode is not Mode.DECOMPOSE]
    return None, []
