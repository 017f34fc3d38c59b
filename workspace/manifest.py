"""A project's `lake-manifest.json`, read as untrusted input."""

from pathlib import Path, PurePosixPath
from typing import Self

from pydantic import BaseModel, Field, ValidationError

from prover import files
from prover.lean.lakefile import MANIFEST
from workspace.errors import Refused

MAX_PACKAGES = 200
# Lake writes a manifest where there is none, which it cannot do in a read-only checkout.
EMPTY = '{"version": "1.1.0", "packagesDir": ".lake/packages", "packages": []}\n'


class Package(BaseModel):
    name: str = Field(pattern=r"^«?\w[\w.+-]*»?$")
    url: str | None = None
    """None for a path dependency."""
    rev: str = Field("", pattern=r"^[0-9a-f]{40}$")

    @property
    def folder(self) -> str:
        return self.name.strip("«»")


class Manifest(BaseModel):
    packages_dir: PurePosixPath = Field(PurePosixPath(".lake/packages"), alias="packagesDir")
    packages: list[Package] = Field([], max_length=MAX_PACKAGES)

    @classmethod
    def read(cls, project: Path) -> Self:
        try:
            manifest = cls.model_validate_json(
                files.read(project / MANIFEST).removeprefix("\ufeff")
            )
        except ValidationError as error:
            fault = error.errors()[0]
            where = "".join(f"{part}: " for part in fault["loc"])
            raise Refused(f"{MANIFEST} cannot be used ({where}{fault['msg']}).") from None
        parts = manifest.packages_dir.parts
        if manifest.fetched and (parts[:1] != (".lake",) or ".." in parts):
            raise Refused(f"{MANIFEST} must keep its packages inside .lake.")
        return manifest

    @property
    def fetched(self) -> dict[str, Package]:
        """The packages that come from git, by folder."""
        return {package.folder: package for package in self.packages if package.url and package.rev}
