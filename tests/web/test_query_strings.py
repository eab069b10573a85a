from urllib.parse import urlencode

from hypothesis import given, settings
from hypothesis import strategies as st

from otsing.web.query_strings import query_string


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.dictionaries(st.text(), st.text() | st.integers() | st.none()))
def test_it_writes_what_urlencode_does(parameters):
    given = {name: value for name, value in parameters.items() if value not in (None, "")}
    assert query_string(parameters) == urlencode(given)
