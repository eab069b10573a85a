"""Installs Lambda's version of Python from conda-forge: python -m infra.aws.interpreter FOLDER"""

import asyncio
import shutil
import sys
import tempfile
from pathlib import Path

VERSION = "3.13"  # the Runtime of template.yaml


async def install(prefix: Path, packages: Path) -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"],
        [f"python {VERSION}.* *_cp{VERSION.replace('.', '')}"],  # not the free-threaded build
        gateway=rattler.Gateway(cache_dir=packages / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    shutil.rmtree(prefix, ignore_errors=True)
    await rattler.install(records, prefix, cache_dir=packages, show_progress=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(install(Path(sys.argv[1]).resolve(), Path(scratch)))
