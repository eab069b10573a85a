"""Scores the main text against pages labelled with strings that it must and must not hold."""

import gzip
import json
from collections import Counter
from dataclasses import dataclass
from datetime import date

from otsing.model.page import Page
from otsing.parse.registry import parse
from otsing.parse.text import tidy

LEAST_F1 = 0.90
LEAST_SEARCHABLE = 0.99


@dataclass
class Score:
    wanted: int = 0
    hits: int = 0
    noise: int = 0
    searchable: int = 0  # of the wanted strings, in the main text or the rest

    @property
    def f1(self):
        return 2 * self.hits / (self.wanted + self.hits + self.noise)

    def shortfalls(self):
        if self.f1 < LEAST_F1:
            yield f"The main text's F1 is under {LEAST_F1}"
        if self.searchable < LEAST_SEARCHABLE * self.wanted:
            yield f"Under {LEAST_SEARCHABLE:.0%} of the wanted strings can be found"

    def __str__(self):
        return (
            f"F1 {self.f1:.3f}, precision {self.hits / (self.hits + self.noise):.3f}, "
            f"recall {self.hits / self.wanted:.3f}; "
            f"{self.searchable} of {self.wanted} wanted strings can be found"
        )


def labelled_pages(folder):
    for label in json.loads((folder / "labels.json").read_bytes()):
        body = gzip.decompress((folder / label["file"]).read_bytes())
        yield label, Page("http://a.test/", body, {"content-type": "text/html"})


def dates(folder):
    """How `published` compares with the labelled date, on the pages that have one."""
    found = Counter()
    for label, page in labelled_pages(folder):
        if not label.get("date"):
            continue
        if published := parse(page).content.published:
            days_off = abs((published.date() - date.fromisoformat(label["date"])).days)
            found[{0: "that day", 1: "a day off"}.get(days_off, "another day")] += 1
        else:
            found["no date"] += 1
    return ", ".join(f"{count} {kind}" for kind, count in found.most_common())


def score(folder):
    total = Score()
    for label, page in labelled_pages(folder):
        content = parse(page).for_robot("OtsingBot").content
        main = tidy(content.main_text)
        everything = tidy(f"{content.title} {main} {content.other_text}")
        total.wanted += len(label["with"])
        total.hits += sum(tidy(each) in main for each in label["with"])
        total.noise += sum(tidy(each) in main for each in label["without"])
        total.searchable += sum(tidy(each) in everything for each in label["with"])
    return total
