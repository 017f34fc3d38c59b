"""Filling the store from disk, and replaying what stayed open."""

import shutil

from prover.options import Options
from settings.model import ModelSettings
from settings.server import Settings
from settings.training import TrainSettings
from store import learning
from store.learning import COLLECTED, Audience
from tests import projects
from training.collect import collect
from training.cycle import Retrainer
from training.dataset import read_goals
from training.replay import replay

DOUBLE = "def double (n : Nat) := n + n\n"
PROVED = """\
import Shop.Double

instance : Nonempty Nat := ⟨1⟩

/-- It stays a `theorem`. -/
theorem double_even : ∀ n, double n % 2 = 0
  | n => by unfold double; omega
"""


async def test_a_blanked_proof_becomes_a_goal_that_is_replayed_once_its_files_are_gone(
    store, write_tree, tmp_path_factory
):
    modules = {"Double": DOUBLE, "Facts": PROVED.replace("\n", "\r\n")}
    tree = {f"shop/{path}": text for path, text in projects.project("Shop", modules).items()}
    project, data = write_tree(tree) / "shop", tmp_path_factory.mktemp("data")
    file, audience = project / "Shop/Facts.lean", Audience(COLLECTED)
    before = file.read_bytes()

    async def collected():
        return [
            r async for _, r in collect(store, [file], audience, Options(builtin=False), blank=True)
        ]

    [report] = await collected()
    assert [(r.declaration, r.status) for r in report.results] == [("double_even", "open")]
    assert await collected() == [] and file.read_bytes() == before
    shutil.rmtree(project)

    retrainer = Retrainer(
        store, Settings(data_dir=data), ModelSettings(), TrainSettings(held_out=1e-9)
    )
    assert await replay(retrainer) == 1
    with store.read() as db:
        assert learning.open_goals(db, 9) == [] and not list(
            learning.trainable_verdicts(db, Audience())
        )
    exported = retrainer.export(audience, data / "out")
    assert next(read_goals(exported.pool)).declaration == "double_even"
    assert DOUBLE.strip() in exported.completions.read_text()
