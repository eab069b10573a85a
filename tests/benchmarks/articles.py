"""From the seed to searchable on saved articles, where finding the main text is the hard part."""

import gzip
import shutil

from tests.benchmarks import manuals, scrapy_peer
from tests.benchmarks.frame import Bench, Row

# The pages link to thousands of neighbours that were not saved, which neither robot should ask for.
_ROBOTS = "User-agent: *\nAllow: /$\nAllow: /saved-\nDisallow: /\n"
_DICTIONARIES = "store/dictionaries"


def run(bench: Bench) -> list[Row]:
    root = bench.folder()
    saved = sorted((bench.data / "extraction/pages").glob("*.gz"))[: 20 if bench.quick else None]
    for path in saved:
        (root / f"saved-{path.stem}").write_bytes(gzip.decompress(path.read_bytes()))
    links = (f'<li><a href="saved-{path.stem}">Article {path.stem}</a>' for path in saved)
    (root / "index.html").write_text(f"<title>Articles</title><ul>{''.join(links)}</ul>")
    (root / "robots.txt").write_text(_ROBOTS)

    def race(what: str, hosts: int, otsing) -> Row:
        with manuals.serving(bench, [root] * hosts) as served:
            ours = manuals.crawl(bench, served, into=otsing)
            return scrapy_peer.compare(bench, f"Crawl until searchable: {what}", ours, 1.5)

    first = bench.otsing()
    rows = [race("articles, in a new installation", 1, first)]
    built = first.data / _DICTIONARIES
    languages = ", ".join(sorted(path.stem for path in built.rglob("*.trie")))
    # So few pages measure mostly start-up. Copies on more hosts show the pace after it.
    for hosts, what in [(1, "articles"), (2 if bench.quick else 6, "articles, on several hosts")]:
        otsing = bench.otsing()
        shutil.copytree(built, otsing.data / _DICTIONARIES)
        rows.append(race(f"{what}, with the dictionaries built ({languages})", hosts, otsing))
    return rows
