"""The quick, seeded part of fuzzing, which needs no atheris."""

import random

import pytest

from tests.fuzz import inputs, targets


@pytest.mark.parametrize("finding", inputs.FINDINGS)
def test_what_a_fuzzer_once_found_stays_mended(finding):
    name, data = inputs.FINDINGS[finding]
    targets.ALL[name](data)


@pytest.mark.parametrize("name", targets.ALL)
def test_a_parser_holds_up_under_spliced_and_damaged_input(name):
    chance = random.Random(name)
    for _ in range(300):
        one, other = chance.choices(inputs.SEEDS[name], k=2)
        start, end = sorted(chance.choices(range(len(one) + 1), k=2))
        graft = other[chance.randrange(len(other)) :][:20] + chance.randbytes(chance.randrange(3))
        targets.ALL[name](one[:start] + graft + one[end:])
