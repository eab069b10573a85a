"""Where a host's requests go, and whether the robot may go there."""

import socket
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from typing import NamedTuple

from otsing.model import urls

Network = IPv4Network | IPv6Network
_NAT64 = IPv6Network("64:ff9b::/96")  # RFC 6052
_IPV4_COMPATIBLE = IPv6Network("::/96")  # RFC 4291 section 2.5.5.1


class Destination(NamedTuple):
    name: str
    port: int
    named: bool = False  # the operator named it in connect_to


def destination(url: str, connect_to: Mapping[str, str]) -> Destination:
    """Where to connect for a URL: the first rule that matches it, as with curl's --connect-to."""
    name, port = urls.host_name(urls.host(url)), urls.port(url)
    for pattern, target in connect_to.items():
        wanted, wanted_port = _split(pattern)
        if wanted_port in (None, port) and (name == wanted or fnmatchcase(name, wanted)):
            target_name, target_port = _split(target)
            return Destination(target_name, target_port or port, named=True)
    return Destination(name, port)


def resolve(name: str) -> list[str]:
    """A name's addresses in a steady order, IPv4 first. Empty if DNS has none."""
    try:
        found = socket.getaddrinfo(name.strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return sorted({str(each[4][0]) for each in found}, key=lambda text: (":" in text, text))


def is_public(address: str) -> bool:
    ip = _unwrapped(address)
    site_local = isinstance(ip, IPv6Address) and ip.is_site_local
    return ip.is_global and not ip.is_multicast and not site_local


def is_within(address: str, networks: Iterable[Network]) -> bool:
    ip = _unwrapped(address)
    return any(ip in network for network in networks)


def _unwrapped(address: str) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one leads to, if it is of such a kind."""
    ip = ip_address(address)
    if isinstance(ip, IPv4Address) or ip.is_loopback:
        return getattr(ip, "ipv4_mapped", None) or ip
    if ip in _NAT64 or ip in _IPV4_COMPATIBLE:
        return IPv4Address(ip.packed[-4:])
    return ip.ipv4_mapped or ip.sixtofour or ip


def _split(endpoint: str) -> tuple[str, int | None]:
    name = urls.host_name(endpoint)
    return name, int(endpoint[len(name) + 1 :]) if name != endpoint else None
