"""Keeps links and redirects from reaching the user's own network."""

import errno
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from aiohttp import AddrInfoType

_NAT64 = ip_network("64:ff9b::/96")


class PrivateAddress(OSError):
    pass


def public_socket(address_info: AddrInfoType) -> socket.socket:
    """Called with the address that is about to be connected to, so no answer of a name server gets round it."""
    family, kind, protocol, _, address = address_info
    if not is_public(str(address[0])):
        raise PrivateAddress(errno.EACCES, "it leads to a private address")
    return socket.socket(family, kind, protocol)


def is_public(text: str) -> bool:
    try:
        address = ip_address(text)
    except ValueError:  # 127.1 and its like, which the system would read as an address
        return False
    if isinstance(address, IPv6Address):
        if address.is_site_local:
            return False
        carried = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
        address = carried or address
    return address.is_global and not address.is_multicast and not address.is_reserved
