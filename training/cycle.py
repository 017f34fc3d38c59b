"""From stored attempts to a decision: export, SFT, RL, evaluation, and promotion or rejection."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from model.client import Adapter, Client, Unavailable
from model.prompts import Prompts
from settings.model import ModelSettings
from settings.server import Settings
from settings.training import TrainSettings
from store import learning, models
from store.database import Store
from store.learning import Audience
from store.tables import ModelState, ModelVersion
from training import evaluation, stage
from training.dataset import Folder
from training.evaluation import Comparison
from training.export import NoData, export
from training.rebuild import Rebuilder
from workspace import folders

_UNDECIDED = (ModelState.TRAINING, ModelState.CANDIDATE)


def adapter(version: ModelVersion | None) -> Adapter | None:
    return Adapter(version.name, version.path) if version else None


@dataclass(frozen=True)
class Retrainer:
    """Runs training cycles, and their single steps for `lemmabot train`."""

    store: Store
    settings: Settings
    model: ModelSettings
    train: TrainSettings

    @classmethod
    def open(cls, settings: Settings, store: Store | None = None) -> Self:
        if store is None:
            store = Store(settings.database)
            store.migrate()
        return cls(store, settings, ModelSettings.load(), TrainSettings.load())

    def due(self) -> list[Audience]:
        """The audiences with a cycle to finish, or with enough new attempts for another."""
        found = []
        with self.store.read() as db:
            for audience in learning.audiences(db):
                last = next(iter(models.versions(db, audience)), None)
                new = learning.new_attempts(db, audience, last.created_at if last else None)
                if self._unfinished(last) or new >= self.train.new_attempts:
                    found.append(audience)
        return found

    def export(self, audience: Audience, out: Path) -> Folder:
        with self.store.read() as db:
            templates = Prompts(self.model.templates)
            export(db, audience, out, templates=templates, held_out=self.train.held_out)
        return Folder.exported(out)

    async def cycle(self, audience: Audience) -> ModelVersion:
        """Run a cycle, or finish the last one. Only its final step touches what is served."""
        stage.require_packages()
        await self.require_server()
        with self.store.read() as db:
            last = next(iter(models.versions(db, audience)), None)
        version = last if last and self._unfinished(last) else self._begin(audience)
        folder = Path(version.path).parent
        data = Folder(folder / "data")
        if version.state is ModelState.TRAINING:
            try:
                trained = await self._train(data, folder, version.base_model)
            except stage.Crashed as error:
                self._change(version, state=ModelState.FAILED, scores={"error": str(error)})
                _tidy(folder)
                raise
            shutil.copytree(trained, version.path, dirs_exist_ok=True)
            self._change(version, state=ModelState.CANDIDATE)
        decided = await self.evaluate(version, data, promote=True)
        _tidy(folder)
        return decided

    async def require_server(self) -> None:
        """Raise unless the model server answers. Evaluation needs it, after hours of training."""
        async with Client(self.model) as client:
            await client.models()

    def register(self, trained: Path) -> ModelVersion:
        """Make a candidate of an adapter that `lemmabot train sft` or `rl` wrote."""
        origin = stage.origin(trained)
        audience, base = Audience(origin["data"]["installation"]), origin["settings"]["base_model"]
        with self.store.write() as db:
            version = models.add(db, audience, self.settings.adapters, base_model=base, **origin)
        shutil.copytree(trained, version.path)
        return self._change(version, state=ModelState.CANDIDATE)

    async def evaluate(self, version: ModelVersion, data: Folder, *, promote: bool) -> ModelVersion:
        """Compare a candidate with the model that it would replace, and record the scores."""
        with self.store.read() as db:
            serving = models.serving(db, Audience(version.installation_id))
        goals = evaluation.held_out(data, self.train)
        async with (
            Rebuilder(data, self.settings, jobs=self.train.lean_jobs) as rebuilder,
            Client(self.model, adapter=adapter(version), tenant=version.name) as ours,
            Client(self.model, adapter=adapter(serving), tenant=version.name) as theirs,
        ):
            await ours.load(Adapter(version.name, version.path))
            found = await evaluation.compare(rebuilder, goals, ours, theirs, self.model, self.train)
            self._change(version, scores=found.as_json() | {"against": theirs.version})
            if found.p_value > self.train.significance:
                with suppress(Unavailable):
                    await ours.unload(version.name)
                return self._change(version, state=ModelState.REJECTED)
        with self.store.write() as db:
            if promote:
                models.promote(db, version.name)
            return models.named(db, version.name)

    async def _train(self, data: Folder, folder: Path, base_model: str) -> Path:
        settings = self.train.model_copy(update={"base_model": base_model})
        tuned, reinforced = folder / "sft" / "adapter", folder / "rl" / "adapter"
        if not tuned.exists():
            await stage.launch("sft", data, tuned.parent, settings)
        if settings.rl_steps and not reinforced.exists():
            await stage.launch("rl", data, reinforced.parent, settings, tuned)
        return reinforced if reinforced.exists() else tuned

    def _begin(self, audience: Audience) -> ModelVersion:
        """Export the data and add a version for it. Raises `NoData` if there is too little."""
        data = self.export(audience, self.settings.adapters / f".{audience}-data")
        try:
            summary = data.facts()
            goals = min(summary["held_out"], self.train.eval_goals)
            if not summary["decompositions"] + summary["completions"]:
                raise NoData(f"No proof is stored that a {audience} model may learn from.")
            best = Comparison(goals=goals, candidate=goals, serving=0, wins=goals, losses=0)
            if best.p_value > self.train.significance:
                raise NoData(f"Only {goals} {audience} goals are held out: too few to show a gain.")
            facts = {"base_model": self.train.base_model, "settings": self.train.as_json()}
            with self.store.write() as db:
                version = models.add(db, audience, self.settings.adapters, data=summary, **facts)
                Path(version.path).parent.mkdir()
                data.path.rename(Path(version.path).with_name("data"))
            return version
        finally:
            shutil.rmtree(data.path, ignore_errors=True)

    def _unfinished(self, version: ModelVersion | None) -> bool:
        if version is None or version.state not in _UNDECIDED:
            return False
        return Path(version.path).with_name("data").exists()

    def _change(self, version: ModelVersion, **values: object) -> ModelVersion:
        with self.store.write() as db:
            models.change(db, version.name, **values)
            return models.named(db, version.name)


def _tidy(folder: Path) -> None:
    """Delete all of a cycle but its adapter and curves. The rest is large, and has users' code."""
    folders.remove(folder / "data")
    for run in ("sft", "rl"):
        for part in (folder / run).glob("*"):
            if part.name not in ("tensorboard", "history.json", "origin.json"):
                folders.remove(part)
