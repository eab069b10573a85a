"""An operator's rarer jobs on the simulated stack, which notes each call that IAM would refuse."""

from otsing.admin import blocks, index
from otsing.model.settings import validate
from otsing.model.urls import page_id
from otsing.storage import control
from tests.support.simulated_stack import simulated_stack
from tests.support.web import Web
from tests.whole import small_web

GARDEN = "http://garden.test/"


def test_a_login_a_block_and_a_reindex_over_crawled_pages(opensearch_url, index_prefix):
    with simulated_stack(opensearch_url, index_prefix) as stack:
        connections = stack.connections
        with Web(connections.clock.now) as web:
            small_web.publish(web)
            small_web.set_up(connections, web, delay=0)
            stack.crawl()

            login = {"url": GARDEN, "kind": "header", "secret": "UNSET", "audience": "staff"}
            settings = validate({"connect_to": web.connect_to, "logins": [login]}, "The test")
            control.change(connections.rows, saved=settings, paused=True)
            blocks.block(connections, "kopi.test")
            index.start_rebuild(connections)
            stack.run(180)

        assert connections.pages.get(page_id(GARDEN)).audience == "staff"
        assert connections.pages.get(page_id("http://kopi.test/")) is None
        assert connections.index.alias.building() is None
        assert stack.denied == set()


def test_a_call_that_the_template_does_not_allow_is_noted():
    with simulated_stack("", "otsing") as stack:
        for function in ("fetch", "rank"):
            stack.check_rights(function, "s3", "put_object", {"Key": "pages/ab/ab12.gz"})
        assert stack.denied.pop() == ("rank", "s3:PutObject", "Bucket.Arn/pages/ab/")
