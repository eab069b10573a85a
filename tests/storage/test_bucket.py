import json
from urllib.parse import unquote_plus

import pytest


@pytest.fixture
def bucket(stores):
    return stores.bucket


def events(stores):
    stores.clock.sleep(0.5)
    bodies = [json.loads(delivery.body) for delivery in stores.queues.pages.receive(100, 30)]
    return sorted(
        (record["eventName"], unquote_plus(record["s3"]["object"]["key"]))
        for body in bodies
        for record in body.get("Records", [])  # s3:TestEvent has none
    )


@pytest.mark.parametrize("data", [b"", bytes(range(256)) * 5000], ids=["empty", "large"])
def test_an_object_reads_as_last_written(bucket, data):
    bucket.put("robots/õun.test:8080", b"old")
    bucket.put("robots/õun.test:8080", data)
    assert bucket.get("robots/õun.test:8080") == data


def test_a_deleted_object_is_gone_and_may_be_deleted_again(bucket):
    bucket.put("a/b", b"x")
    bucket.delete("a/b")
    bucket.delete("a/b")
    assert (bucket.get("a/b"), bucket.keys("", limit=10)) == (None, [])


def test_keys_are_listed_in_order_across_folders(bucket):
    keys = ["a-b", "a/b-c", "a/b/c", "a/b/d", "a/c", "a0", "b/a"]
    for key in reversed(keys):
        bucket.put(key, b"")
    assert bucket.keys("", limit=5000) == keys
    assert bucket.keys("a/b", limit=10) == ["a/b-c", "a/b/c", "a/b/d"]
    assert bucket.keys("a/", after="a/b/c", limit=10) == ["a/b/d", "a/c"]
    assert bucket.keys("a", after="a/", limit=2) == ["a/b-c", "a/b/c"]
    assert bucket.keys("none/", limit=10) == []


def test_only_changes_to_pages_are_announced(stores, bucket):
    bucket.put("pages/ab/õ un.gz", b"x")
    bucket.put("robots/a.test", b"x")
    assert events(stores) == [("ObjectCreated:Put", "pages/ab/õ un.gz")]
    bucket.delete("pages/ab/õ un.gz")
    bucket.delete("robots/a.test")
    assert events(stores) == [("ObjectRemoved:Delete", "pages/ab/õ un.gz")]


def test_the_uri_of_a_key_extends_that_of_its_prefix(bucket):
    assert bucket.uri("links/log/1") == bucket.uri("links/") + "log/1"
