"""Installs Lambda's version of Python from conda-forge: python -m infra.aws.interpreter FOLDER"""

import shutil
import sys
from pathlib import Path

from otsing import extras

VERSION = "3.13"  # the Runtime of template.yaml


def install(prefix: Path) -> None:
    shutil.rmtree(prefix, ignore_errors=True)
    build = f"*_cp{VERSION.replace('.', '')}"  # not the free-threaded one
    extras.from_conda([f"python {VERSION}.* {build}"], prefix)


if __name__ == "__main__":
    install(Path(sys.argv[1]).resolve())
