"""What the console shows of a page behind a login."""

import pytest

from otsing.model import urls
from otsing.model.page import Page
from otsing.model.settings import PUBLIC
from otsing.model.url_record import UrlRecord


@pytest.mark.parametrize(("audience", "is_shown"), [(PUBLIC, True), ("staff", False)])
def test_only_a_public_pages_text_is_shown(user, installation, audience, is_shown):
    url, connections = f"http://a.test/{audience}", installation.connections(index=False)
    page = Page(
        url, b"Payroll\n\nSalaries rise.", {"content-type": "text/plain"}, audience=audience
    )
    connections.pages.put(page)
    connections.rows.put(urls.page_id(url), UrlRecord(url, digest=page.digest(), audience=audience))
    assert ("Salaries rise" in user.get("/page", query_string={"url": url}).text) == is_shown
