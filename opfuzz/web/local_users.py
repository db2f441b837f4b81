"""Which user of this machine is at the other end of a connection."""

import socket
from ipaddress import ip_address
from pathlib import Path

Address = tuple[str, int]

TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))
ESTABLISHED = "01"  # the kernel lists a socket that its process has closed as root's


def user_of(client: Address, server: Address) -> int | None:
    """The id of the user who owns the client's socket. None if it has gone."""
    for table in filter(Path.exists, TABLES):
        for line in table.read_text().splitlines()[1:]:
            _, local, remote, state, _, _, _, user, *_ = line.split()
            if state == ESTABLISHED and _is(local, client) and _is(remote, server):
                return int(user)
    return None


def _is(listed: str, address: Address) -> bool:
    """The kernel prints an address in hexadecimal words of the machine's byte order."""
    words, _, port = listed.partition(":")
    if int(port, 16) != address[1]:
        return False
    host = ip_address(b"".join(socket.ntohl(int(words[i : i + 8], 16)).to_bytes(4) for i in range(0, len(words), 8)))
    return (getattr(host, "ipv4_mapped", None) or host) == ip_address(address[0])
