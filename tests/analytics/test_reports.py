"""Searches and openings go into the log, and come out of the reports, rolled up or not."""

import itertools
from dataclasses import asdict
from datetime import UTC, date, datetime

import duckdb
import pytest

from otsing.admin import searches
from otsing.analytics import reports
from otsing.analytics.history import History
from otsing.analytics.recorder import Recorder, Search
from otsing.analytics.rollup import roll_up
from otsing.connections import embedded
from otsing.model import urls
from otsing.model.clock import DAY, HOUR, Clock, Deadline
from otsing.model.errors import NewerFormat, OtsingError
from otsing.model.settings import Settings
from otsing.model.url_record import UrlRecord
from otsing.storage import control
from otsing.storage.embedded.bucket import FileBucket
from otsing.storage.embedded.log import FileLog


class Figures:
    def __init__(self, folder):
        self.folder, self.keep_days = folder, 90
        self.now = datetime(2026, 3, 1, 22, 10, tzinfo=UTC).timestamp()
        self.clock = Clock(lambda: self.now)
        self.bucket, self.log = FileBucket(folder / "store", None), FileLog(folder / "log")
        self.recorder = Recorder(self.log, self.clock)
        self._ids = map(str, itertools.count())

    @property
    def history(self):
        return History(self.bucket, self.log, self.keep_days, self.now)

    def search(self, query, *places, results=30, **fields):
        id = next(self._ids)
        self.recorder.searched(Search(id, query, results, **fields))
        for place in places:
            self.now += 1
            self.recorder.opened(id, place)
        return id

    def roll_up(self, after=0, deadline=float("inf")):
        self.now += after
        roll_up(self.history, Deadline(self.clock, deadline))

    def counts(self, **filters):
        return {each.query: each.count for each in reports.searches(self.history, **filters)}

    def files(self):
        paths = (path for path in self.folder.rglob("*") if path.is_file())
        return sorted(str(path.relative_to(self.folder)) for path in paths)


@pytest.fixture
def figures(tmp_path):
    return Figures(tmp_path)


def test_nothing_is_reported_or_stored_before_the_first_search(figures):
    figures.roll_up()
    assert reports.searches(figures.history) == reports.no_results(figures.history) == []
    assert figures.files() == []


def test_the_reports_say_the_same_before_and_after_a_roll_up(figures):
    figures.search("katus", 1, 7)
    figures.search("Katus", 4)
    figures.search("katus")
    figures.search("ktaus", 2, failed=True, auto="corrected", searched_for="katus")
    figures.now += 2 * HOUR
    figures.search('=õ"\\\0\n', results=0, failed=True)

    for _ in range(2):
        assert asdict(reports.searches(figures.history, limit=1)[0]) == {
            "query": "katus", "count": 3, "opened": 2, "place": 2.5, "places": {1: 1, 4: 1},
            "pages": {},
        }  # fmt: skip
        assert reports.no_results(figures.history, limit=None) == [
            reports.FailedQuery('=õ"\\\0\n', 1, 0, None, {}, {}, None, None, 0),
            reports.FailedQuery("ktaus", 1, 1, 2, {2: 1}, {}, "corrected", "katus", 30),
        ]
        assert reports.by_day(figures.history, days=3) == [
            reports.DayFigures(date(2026, 2, 28), 0, 0, 0),
            reports.DayFigures(date(2026, 3, 1), 4, 0, 3),
            reports.DayFigures(date(2026, 3, 2), 1, 1, 0),
        ]
        figures.roll_up(after=2 * HOUR)
    assert figures.files() == [
        "store/searches/1/2026-03-01/24.parquet",
        "store/searches/1/2026-03-02/03.parquet",
    ]


def test_every_search_counts_once_however_the_roll_ups_fall(figures):
    for step in range(1, 7):
        id = figures.search("katus")
        figures.roll_up(after=19 * 60)
        figures.recorder.opened(id, 1)
        figures.roll_up(after=9 * 60)
        [found] = reports.searches(figures.history)
        assert (found.count, found.opened) == (step, step)


def test_a_roll_up_that_is_killed_or_out_of_time_loses_and_doubles_nothing(figures, monkeypatch):
    for _ in range(3):
        figures.search("katus")
        figures.now += HOUR
    figures.roll_up(deadline=0)
    assert figures.counts() == {"katus": 3}
    with monkeypatch.context() as patch:
        patch.setattr(figures.bucket, "delete", lambda key: None)
        patch.setattr(figures.log, "discard", lambda before: None)
        figures.roll_up(after=HOUR)
        figures.roll_up(after=HOUR)
    assert figures.counts() == {"katus": 3}


def test_a_report_that_a_roll_up_overtakes_is_still_whole(figures, monkeypatch):
    figures.search("katus")
    figures.now += 2 * HOUR

    def read_after_a_roll_up(since):
        monkeypatch.undo()
        figures.roll_up()
        return figures.log.read(since)

    monkeypatch.setattr(figures.log, "read", read_after_a_roll_up)
    assert figures.counts() == {"katus": 1}


def test_only_a_real_search_s_first_opening_counts(figures):
    real, late = figures.search("katus", results=3), figures.search("katus")
    for id, place in [("forged", 1), (real, 4), (real, 0), (real, 2), (real, 1), (real, 1)]:
        figures.now += 1
        figures.recorder.opened(id, place)
    figures.now += HOUR
    figures.recorder.opened(late, 1)
    assert reports.searches(figures.history) == [reports.QueryFigures("katus", 2, 1, 2, {2: 1}, {})]


def test_a_flood_of_openings_hardly_grows_the_log(figures):
    for number in range(5000):
        figures.recorder.opened(f"forged{number}", 1)
    assert sum(chunk.lines.count(b"\n") for chunk in figures.log.read(0)) == 50
    figures.search("katus", 1)
    assert reports.searches(figures.history)[0].opened == 1


def test_a_host_takes_in_its_subdomains_and_ports(figures):
    for host in ["a.test", "pood.a.test", "a.test:8080", "ba.test", "a.test.ee"]:
        figures.search(host, hosts=("other.test", host))
    assert set(figures.counts(host="WWW.a.test")) == {"a.test", "pood.a.test", "a.test:8080"}
    assert set(figures.counts(host="http://a.test:8080/")) == {"a.test:8080"}
    with pytest.raises(OtsingError, match="not a host"):
        figures.counts(host="a b")


def test_old_searches_leave_the_reports_and_then_the_disk(figures):
    figures.keep_days = 3
    figures.search("old")
    figures.roll_up(after=2 * DAY)
    figures.search("new")
    assert figures.counts() == {"old": 1, "new": 1}
    assert figures.counts(days=1) == {"new": 1}
    figures.now += DAY + 2 * HOUR
    assert figures.counts(days=30) == {"new": 1}
    figures.roll_up()
    assert not any("2026-03-01" in name for name in figures.files())

    figures.search("last")
    figures.keep_days = 0
    assert figures.counts() == {}
    figures.roll_up()
    assert figures.files() == []


def test_a_torn_line_spoils_no_other(figures):
    figures.search("before")
    figures.log.append('{"format":1,"time":17', figures.now)
    figures.search("after")
    assert figures.counts() == {"before": 1, "after": 1}


def test_a_log_that_cannot_be_written_is_reported_once_and_fails_nothing(figures, caplog):
    (figures.folder / "log").write_text("not a folder")
    figures.search("katus", 1)
    assert [line.message[:30] for line in caplog.records] == ["Searches are not being counted"]


def test_summaries_of_a_later_release_are_refused(figures):
    figures.bucket.put("searches/2/2026-03-01/24.parquet", b"")
    with pytest.raises(NewerFormat):
        figures.counts()


@pytest.mark.parametrize("error", [2 * HOUR, 20 * HOUR, 365 * DAY, -2 * HOUR, -365 * DAY])
def test_a_clock_that_was_wrong_neither_deletes_the_figures_nor_stops_them(figures, error):
    figures.now -= 80 * DAY
    figures.search("old")
    for _ in range(3):
        figures.roll_up(after=DAY)
    figures.now += 77 * DAY
    figures.roll_up()
    figures.search("before")
    figures.roll_up(after=error)
    figures.roll_up(after=15 * 60)
    figures.now -= error

    for step in range(1, 4):
        figures.search("after")
        assert figures.counts() == {"old": 1, "before": 1, "after": step}
        figures.roll_up(after=60)
        figures.roll_up(after=step * step * HOUR)
    figures.roll_up(after=DAY)
    assert figures.counts() == {"old": 1, "before": 1, "after": 3}
    assert not any(name.startswith("log/") for name in figures.files())


def test_searches_made_while_the_clock_was_fast_count_once(figures):
    figures.now += 2 * HOUR
    figures.search("fast")
    figures.roll_up(after=2 * HOUR)
    figures.now -= 2 * HOUR
    figures.search("right")
    for _ in range(4):
        assert figures.counts() == {"fast": 1, "right": 1}
        figures.roll_up(after=15 * 60)
        figures.roll_up(after=HOUR)


def test_after_a_long_pause_what_has_expired_is_hidden_at_once_and_deleted_in_a_week(figures):
    figures.search("old")
    figures.roll_up(after=2 * HOUR)
    figures.roll_up(after=365 * DAY)
    assert figures.counts() == {}
    for _ in range(7):
        figures.roll_up(after=DAY)
    assert not any("2026-03-01" in name for name in figures.files())


@pytest.mark.parametrize(
    "damage",
    [lambda x: b"", lambda x: x[: len(x) // 2], lambda x: x[:4] + bytes(300) + x[304:]],
    ids=["empty", "cut", "zeroed"],
)
def test_a_damaged_summary_is_named_and_harms_only_its_day(figures, damage, caplog):
    figures.search("first day")
    figures.now += 12 * HOUR
    figures.search("second day")
    figures.roll_up(after=2 * HOUR)
    key = figures.history.summaries()[-1].key
    figures.bucket.put(key, damage(figures.bucket.get(key)))
    figures.bucket.put("searches/1/2026-03-01/24 (copy).parquet", b"")
    figures.search("later")
    for _ in range(2):
        assert figures.counts() == {"first day": 1, "later": 1}
        figures.roll_up(after=2 * HOUR)
    assert [key in line.message for line in caplog.records] == [True, True]


def test_a_half_written_summary_is_made_again_from_the_log(figures):
    figures.search("katus")
    figures.now += 2 * HOUR
    figures.bucket.put("searches/1/2026-03-01/23.parquet", b"PAR1")
    assert figures.counts() == {"katus": 1}
    figures.roll_up(after=HOUR)
    assert figures.counts() == {"katus": 1}
    assert figures.files() == ["store/searches/1/2026-03-01/24.parquet"]


def test_a_summary_that_names_no_pages_is_carried_on(figures, tmp_path):
    figures.search("katus", 1)
    figures.roll_up(after=1.5 * HOUR)
    key = figures.history.summaries()[0].key
    older = duckdb.read_parquet(figures.bucket.uri(key)).select("* EXCLUDE (page)")
    older.write_parquet(str(tmp_path / "older"))
    figures.bucket.put(key, (tmp_path / "older").read_bytes())
    figures.search("katus", 2)
    for _ in range(2):
        assert reports.searches(figures.history)[0].places == {1: 1, 2: 1}
        figures.roll_up(after=2 * HOUR)


def test_the_pages_that_a_query_opened_are_named_only_while_they_are_public(tmp_path):
    connections = embedded(tmp_path, "http://127.0.0.1:9")
    home, fees, staff, pinned = (f"http://a.test/{x}" for x in ("", "fees/", "staff", "pinned"))
    for url, audience in [(home, "public"), (fees, "public"), (staff, "staff")]:
        connections.rows.put(urls.page_id(url), UrlRecord(url, digest="1", audience=audience))
    recorder = Recorder(connections.search_log, connections.clock)
    for id, url in enumerate([home, fees, fees, staff, pinned, "http://forged.test/"]):
        recorder.searched(Search(str(id), "fees", 9))
        recorder.opened(str(id), 1, urls.page_id(url))

    def pages(**settings):
        control.change(connections.rows, saved=Settings.model_validate(settings))
        return reports.searches(searches.history(connections))[0].pages

    assert list(pages().items()) == [(fees, 2), (home, 1)]
    pin = {"queries": ["fees"], "url": pinned, "title": "Fees"}
    login = {"url": fees, "audience": "staff", "user": "robot", "secret": "X"}
    assert pages(search={"pins": [pin]}, logins=[login]) == {home: 1, pinned: 1}
