"""The queue of the pages that wait for a browser, OCR or their vectors."""

import pytest

from otsing.model.clock import DAY, Clock, Deadline
from otsing.model.row import IndexKey, sortable_time
from otsing.storage import Write
from otsing.storage.jobs import CLAIM_SECONDS, EMBED, START_SECONDS, JobFailed, JobQueue, counter

PAGE = "ab12"


@pytest.fixture
def ocr(connections):
    return JobQueue(connections.rows, "ocr")


def at(now, until=0):
    return Deadline(Clock(lambda: now), until)


def test_a_job_has_one_claimant_and_outlives_it(ocr):
    ocr.update({PAGE: "basis"})
    assert JobQueue(ocr.rows, "render").claim(DAY) == []
    assert [job.attempts for job in ocr.claim(DAY)] == [1]
    assert ocr.claim(DAY + 1) == []
    assert ocr.is_busy(DAY + 1)

    def locked(ids):
        raise JobFailed("locked", is_lasting=True)

    assert ocr.work(locked, at(DAY + CLAIM_SECONDS)) == {"failed": 1}
    assert not ocr.is_busy(DAY + CLAIM_SECONDS)
    assert ocr.rows.table.totals() == {counter("ocr", failed=True): 1}


def test_what_a_fast_clock_has_put_off_falls_due_when_the_clock_is_right_again(ocr):
    ocr.update({"right": "basis"}, repeat_at=31 * DAY)
    ocr.update({"fast": "basis"}, repeat_at=396 * DAY)
    ocr.hasten(DAY, repeat_seconds=30 * DAY)
    assert [job.page for job in ocr.claim(DAY, 2)] == ["fast"]


def test_claimants_share_out_a_long_queue(ocr):
    pages = [f"{number:04x}" for number in range(250)]
    ocr.update(dict.fromkeys(pages, "basis"))
    claims = [ocr.claim(DAY, 110) for _ in range(3)]
    assert [len(jobs) for jobs in claims] == [110, 110, 30]
    assert sorted(job.page for jobs in claims for job in jobs) == pages


def test_a_page_can_wait_for_ocr_and_for_its_vectors_and_leave_each_queue_alone(ocr):
    embed, render = JobQueue(ocr.rows, EMBED), JobQueue(ocr.rows, "render")
    for jobs in (ocr, embed):
        jobs.update({PAGE: "basis"})
    render.update({PAGE: None})
    assert (bool(ocr.get(PAGE)), bool(embed.get(PAGE)), render.get(PAGE)) == (True, True, None)
    embed.update({PAGE: None})
    assert (bool(ocr.get(PAGE)), embed.get(PAGE)) == (True, None)


def test_rows_as_the_last_release_stored_them_still_open(ocr):
    job = f'1:{{"page":"{PAGE}","need":"ocr","basis":"b","attempts":1,"failure":"it broke"}}'
    place = IndexKey("extraction:ocr", f"{sortable_time(0)} {PAGE}")
    state = '1:{"fault":"No Tesseract.","invoked_at":5.0,"unanswered":1}'
    ocr.rows.table.put([Write(f"extraction:{PAGE}", 0, job, place)])
    ocr.rows.table.put([Write("extraction step:ocr", 0, state)])

    assert (ocr.get(PAGE).failure, ocr.fault()) == ("it broke", "No Tesseract.")
    assert ocr.work(len, at(DAY)) == {"done": 1}
    assert (ocr.get(PAGE), ocr.fault()) == (None, "")


def test_no_more_invocations_run_at_once_than_are_allowed(ocr):
    assert ocr.reserve_calls(DAY, most=2) == []
    ocr.update(dict.fromkeys("abc", "basis"))
    slow, quick = ocr.reserve_calls(DAY, most=2)
    assert ocr.reserve_calls(DAY + 1, most=2) == []
    with ocr.running(slow, at(DAY, until=DAY + 900)):
        with ocr.running(quick, at(DAY, until=DAY + 900)):
            assert ocr.reserve_calls(DAY + 600, most=2) == []
        assert len(ocr.reserve_calls(DAY + 600, most=2)) == 1


def test_a_function_that_never_answers_is_named_and_not_waited_for(ocr):
    ocr.update({PAGE: "basis"})
    for round in range(4):
        assert ocr.is_busy(DAY)
        [call] = ocr.reserve_calls(DAY + round * START_SECONDS, most=1)
    assert not ocr.is_busy(DAY)
    assert ocr.fault() == "The ocr function keeps failing; see its log."

    with ocr.running(call, at(DAY)):
        pass
    assert ocr.is_busy(DAY)
