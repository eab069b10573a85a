"""Installs Trino and its JDK from conda-forge into the folder that is named."""

import asyncio
import sys
from pathlib import Path

import rattler


async def install(prefix: Path) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        ["trino-server==434", "openjdk=17"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]).resolve()))
