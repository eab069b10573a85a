"""The private-address rule and connect_to, as pure functions: nothing here opens a socket."""

from ipaddress import IPv4Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.fetch.session import allowed_addresses
from otsing.frontier import addresses
from otsing.frontier.addresses import Destination
from otsing.model.settings import ScopeSettings
from otsing.model.url_record import Cause

URL, DESTINATION = "http://a.test/", Destination("a.test", 80)
PUBLIC = "93.184.216.34"


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.64.0.1"),
        *("0.0.0.0", "224.0.0.1", "255.255.255.255", "::1", "::", "fe80::1", "fd00::1", "fec0::1"),
    ],
)
def test_an_address_that_is_not_on_the_internet_is_refused(address):
    assert (
        allowed_addresses(URL, DESTINATION, [address], ScopeSettings(), ()).cause is Cause.PRIVATE
    )


@given(st.ip_addresses(v=4) | st.ip_addresses(network="10.0.0.0/8"))
def test_an_ipv4_address_is_judged_alike_inside_an_ipv6_one(address: IPv4Address):
    high, low = divmod(int(address), 0x10000)
    wrapped = [f"::ffff:{address}", f"64:ff9b::{address}", f"2002:{high:x}:{low:x}::1"]
    assert {addresses.is_public(each) for each in wrapped} == {addresses.is_public(str(address))}


def test_of_a_names_addresses_only_the_public_ones_are_used():
    assert allowed_addresses(URL, DESTINATION, ["10.0.0.1", PUBLIC], ScopeSettings(), ()) == [
        PUBLIC
    ]


def test_the_operator_can_name_a_range_a_port_or_a_route():
    found, closed = ["10.0.0.1"], ScopeSettings(allow_private=["10.1.0.0/16"])
    assert (
        allowed_addresses(URL, DESTINATION, found, ScopeSettings(allow_private=["10.0.0.0/8"]), ())
        == found
    )
    assert allowed_addresses(URL, DESTINATION, found, closed, [80]) == found
    assert allowed_addresses(URL, DESTINATION._replace(named=True), found, closed, ()) == found
    assert allowed_addresses(URL, DESTINATION, found, closed, [8080]).cause is Cause.PRIVATE


def test_a_name_with_no_address_is_a_failure_of_its_own():
    assert allowed_addresses(URL, DESTINATION, [], ScopeSettings(), ()).cause is Cause.DNS


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("http://a.test/", Destination("127.0.0.1", 8080, named=True)),
        ("https://a.test/", Destination("127.0.0.2", 443, named=True)),
        ("http://b.a.test:81/", Destination("127.0.0.1", 8080, named=True)),
        ("http://a.testing/", Destination("a.testing", 80)),
    ],
)
def test_the_first_matching_connect_to_rule_decides(url, expected):
    assert (
        addresses.destination(url, {"a.test:443": "127.0.0.2", "*.test": "127.0.0.1:8080"})
        == expected
    )
