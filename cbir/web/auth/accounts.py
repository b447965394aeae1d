"""Which account on this machine has made a connection. Linux can tell."""

import ipaddress
import os
import socket
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

Address = tuple[str, int]


class _Socket(NamedTuple):
    state: int
    uid: int
    inode: int


_LISTENING = 10
# From sock_diag(7). A request is a netlink header, a query, and the two ends of one socket.
_AF_NETLINK, _NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST = 16, 4, 20, 1
_ANY = 0xFFFFFFFF
_QUERY = struct.Struct("=IHH8x BB2xI")  # length, type, flags; family, protocol, states
_ENDS = struct.Struct("!HH16s16s4xII")  # ports, addresses, the socket's cookie
_ANSWER = struct.Struct("=4xH10x xB62xII")  # type; state, uid, inode


def can_tell() -> bool:
    return _working_lookup() is not None


def is_owner_or_root(client: Address, server: Address) -> bool:
    """Root can read the library anyway, and relays Windows' browsers into WSL."""
    return sys.platform == "linux" and account_of(client, server) in (os.geteuid(), 0)


def account_of(client: Address, server: Address) -> int | None:
    """The user id that holds the client's end, or None if nobody does any more."""
    lookup = _working_lookup()
    found = lookup(client, server) if lookup else None
    # A closed socket has no inode and is said to be root's. Once it is gone, the kernel would
    # answer with whichever socket listens on its port.
    return found.uid if found and found.inode and found.state != _LISTENING else None


def _ask_the_kernel(client: Address, server: Address) -> _Socket | None:
    family = socket.AF_INET6 if ":" in client[0] else socket.AF_INET
    size = _QUERY.size + _ENDS.size
    query = _QUERY.pack(
        size, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST, family, socket.IPPROTO_TCP, _ANY
    )
    ends = _ENDS.pack(client[1], server[1], _packed(client), _packed(server), _ANY, _ANY)
    with socket.socket(_AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        kernel.send(query + ends)
        kind, *fields = _ANSWER.unpack_from(kernel.recv(4096).ljust(_ANSWER.size, b"\0"))
    return _Socket(*fields) if kind == _SOCK_DIAG_BY_FAMILY else None


def _read_the_table(client: Address, server: Address) -> _Socket | None:
    """For kernels and sandboxes without sock_diag. It takes milliseconds, not microseconds."""
    table = Path("/proc/net/tcp6" if ":" in client[0] else "/proc/net/tcp")
    ends = [_as_in_the_table(client), _as_in_the_table(server)]
    for row in map(str.split, table.read_text().splitlines()):
        if row[1:3] == ends:
            return _Socket(state=int(row[3], 16), uid=int(row[7]), inode=int(row[9]))
    return None


def _packed(address: Address) -> bytes:
    return ipaddress.ip_address(address[0]).packed


def _as_in_the_table(address: Address) -> str:
    words = struct.iter_unpack("=I", _packed(address))
    return "".join(f"{word:08X}" for (word,) in words) + f":{address[1]:04X}"


@cache
def _working_lookup() -> Callable[[Address, Address], _Socket | None] | None:
    """The first way that finds a connection of our own."""
    if sys.platform != "linux":
        return None
    for lookup in (_ask_the_kernel, _read_the_table):
        with (
            suppress(OSError),
            socket.create_server(("127.0.0.1", 0)) as server,
            socket.create_connection(server.getsockname()) as client,
        ):
            if lookup(client.getsockname(), server.getsockname()):
                return lookup
    return None
