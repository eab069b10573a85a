"""What excluding a part of a site would remove."""

import pytest

from otsing.admin import seeds, sites
from otsing.frontier.seeds import Seed

KNOWN = [
    "http://a.test/",
    "http://a.test/news/1",
    "https://www.a.test/news/2?print=1",
    "http://a.test/old/news/3.pdf",
    "http://b.test/news/4",
]


@pytest.mark.parametrize(
    ("part", "going"),
    [
        ("/news/", 2),
        ("https://www.a.test/news/", 2),
        ("news/", 3),
        ("?print=", 1),
        ("*.pdf$", 1),
        ("a.test", 4),
        ("/nothing", 0),
    ],
)
def test_a_part_is_a_path_or_text_in_the_sites_own_addresses(installation, part, going):
    seeds.add(installation.connections(index=False), [Seed(url, named=False) for url in KNOWN])
    assert sites.exclusion(installation, "a.test", part).other_urls == going
