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
from training.cycle import School
from training.lab import Lab

SPECS = list(specs.generate(8))


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    torch.set_num_threads(1)
    return tiny.create(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
async def school(runner, tiny_model, tmp_path_factory):
    """A store with proved specs, collected from a file that is then deleted."""
    folder = tmp_path_factory.mktemp("school")
    settings = Settings(data_dir=folder / "data")
    train = TrainSettings(base_model=str(tiny_model), held_out=1e-9)
    model = ModelSettings(templates=tiny.TEMPLATES, complete_tokens=8)
    school = School(School.open(settings).store, settings, model, train)
    (file := folder / "Specs.lean").write_text("\n".join(spec.text for spec in SPECS))
    options = Options(builtin=False, policies=[specs.Reference(SPECS)])
    [(_, report)] = [each async for each in collect(school.store, [file], Audience(), options)]
    assert [result.status for result in report.results] == ["proved"] * len(SPECS)
    file.unlink()
    return school


@pytest.fixture(scope="session")
def data(school, tmp_path_factory):
    return school.export(Audience(), tmp_path_factory.mktemp("export") / "data")


@pytest.fixture(scope="session")
async def lab(school, data):
    async with Lab(data, school.settings, jobs=1) as opened:
        yield opened
