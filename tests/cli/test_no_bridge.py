"""`lemmabot prove --no-bridge`, as users run it."""

import json

from tests.fake_vllm import FakeVllm
from tests.model.specs import SQUARE, SQUARE_PROOF


def test_a_models_proof_is_written_and_the_report_says_what_is_off(lemmabot, tmp_path):
    (tmp_path / "A.lean").write_text(SQUARE)
    with FakeVllm(lambda call: call.split(SQUARE_PROOF)) as server:
        flags = ("--no-bridge", "--write", "--json", "--model-url", server.url)
        status, out, errors = lemmabot("prove", "A.lean", *flags)
    assert status == 0, errors
    assert "37 * n + 1" in (tmp_path / "A.lean").read_text()
    [note] = json.loads(out)["notes"]
    assert note.startswith("The bridge is off") and "--no-bridge" in note
