"""Programs from conda-forge, installed into the user's cache without root."""

import logging
import os
import sys
from pathlib import Path

from prover.errors import InstallError
from prover.lean import cache

log = logging.getLogger(__name__)


def prefix(package: str, version: str | None = None) -> Path:
    """Where `install` puts a package."""
    return cache.folder() / "packages" / (f"{package}-{version}" if version else package)


async def install(package: str, version: str | None = None) -> Path:
    """Return a prefix whose `bin` holds the package's programs. A `version` of `17` means 17.*."""
    target = prefix(package, version)
    spec = f"{package}={version}" if version else package

    async def download() -> None:
        import rattler

        channel = os.environ.get("LEMMABOT_CONDA_CHANNEL", "conda-forge")
        downloads = cache.folder() / "downloads"
        log.warning("Installing %s into %s", spec, target)
        try:
            records = await rattler.solve(
                [channel],
                [spec],
                gateway=rattler.Gateway(cache_dir=downloads / "index"),
                virtual_packages=rattler.VirtualPackage.detect(),
            )
            await rattler.install(
                records, target, cache_dir=downloads / "packages", show_progress=sys.stderr.isatty()
            )
        except Exception as error:  # rattler's exceptions have no common base.
            cause = " ".join(str(error).split())
            raise InstallError(f"Cannot install {spec} from {channel}: {cause}") from error

    return await cache.provide(target, download)
