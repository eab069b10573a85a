"""Fuzzes one parser with atheris: `python -m tests.fuzz TARGET FOLDER [LIBFUZZER FLAG...]`.

FOLDER keeps the corpus between runs, and any input that fails. Add such an input to FINDINGS.
"""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["otsing", "protego"]):
    from tests.fuzz import inputs, targets


def main(name, folder, *flags):
    corpus = Path(folder, name)
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(inputs.SEEDS[name]):
        (corpus / f"seed-{number}").write_bytes(seed)
    options = [f"-artifact_prefix={corpus}-", "-timeout=10", *flags]
    atheris.Setup([sys.argv[0], str(corpus), *options], targets.ALL[name])
    atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in targets.ALL:
        sys.exit(f"{__doc__}\nTargets: {', '.join(targets.ALL)}")
    main(*sys.argv[1:])
