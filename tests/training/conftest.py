import pytest
import torch

from benchmarks.learning import specs
from prover.options import Options
from settings.model import ModelSettings
from settings.server import Settings
from settings.training import TrainSettings
from store.learning import Audience
from tests.training import tiny
from training.collect import collect
from training.cycle import Retrainer
from training.rebuild import Rebuilder

SPECS = list(specs.generate(8))


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    torch.set_num_threads(1)
    return tiny.create(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
async def retrainer(runner, tiny_model, tmp_path_factory):
    """A store with proved specs, collected from a file that is then deleted."""
    folder = tmp_path_factory.mktemp("retrainer")
    settings = Settings(data_dir=folder / "data")
    train = TrainSettings(base_model=str(tiny_model), held_out=1e-9)
    model = ModelSettings(templates=tiny.TEMPLATES, complete_tokens=8)
    retrainer = Retrainer(Retrainer.open(settings).store, settings, model, train)
    (file := folder / "Specs.lean").write_text("\n".join(spec.text for spec in SPECS))
    options = Options(builtin=False, policies=[specs.Reference(SPECS)])
    [(_, report)] = [each async for each in collect(retrainer.store, [file], Audience(), options)]
    assert [result.status for result in report.results] == ["proved"] * len(SPECS)
    file.unlink()
    return retrainer


@pytest.fixture(scope="session")
def data(retrainer, tmp_path_factory):
    return retrainer.export(Audience(), tmp_path_factory.mktemp("export") / "data")


@pytest.fixture(scope="session")
async def rebuilder(retrainer, data):
    async with Rebuilder(data, retrainer.settings, jobs=1) as opened:
        yield opened
