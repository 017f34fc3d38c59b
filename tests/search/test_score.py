import random

import pytest

from prover.search.score import score, soft_maximum


@pytest.mark.parametrize(
    ("footprint", "lemmas", "expected"),
    [
        (20, [], 1.0),
        (20, [10], 0.5),
        # 10 + 5 ln 2 = 13.4657
        (20, [10, 10], 0.326713),
        # 5 ln(e + e² + e³) = 5 ln 30.1929 = 17.0380
        (40, [5, 10, 15], 0.574049),
        (20, [20], 0.0),
        (20, [35], 0.0),
    ],
)
def test_score_matches_values_worked_out_by_hand(footprint, lemmas, expected):
    assert score(footprint, lemmas, valid=True) == pytest.approx(expected, abs=1e-6)


def test_an_invalid_decomposition_scores_nothing():
    assert score(100, [1], valid=False) == score(100, [], valid=False) == 0


def test_one_more_lemma_never_raises_the_score():
    draw = random.Random(0)
    for _ in range(500):
        lemmas = [draw.randrange(10_000) for _ in range(draw.randrange(1, 33))]
        footprint = draw.randrange(20_000)
        fewer, more = (score(footprint, some, valid=True) for some in (lemmas[1:], lemmas))
        assert 0 <= more <= fewer + 1e-12 <= 1 + 1e-12
        assert soft_maximum(lemmas) >= max(lemmas)
