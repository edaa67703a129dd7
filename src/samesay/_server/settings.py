"""Where the service listens, whom it lets in, and how much it takes on."""

import ipaddress
import math
import re
from dataclasses import dataclass, field
from pathlib import Path

from samesay._errors import SetupError


@dataclass(frozen=True, kw_only=True)
class Settings:
    host: str
    port: int
    allowed_hosts: tuple[str, ...]
    token: str | None = field(repr=False)
    queue: int
    deadline: float
    workers: int | None = None
    log: Path | None = None

    def __post_init__(self) -> None:
        if self.token is None and not is_loopback(self.host):
            raise SetupError(
                f"--host {self.host!r} can be reached from other machines, so it needs a token: "
                "set SAMESAY_TOKEN or pass --token",
                "bad-option",
            )
        if self.token is not None and not re.fullmatch(r"[!-~]+", self.token):
            raise SetupError(
                "the token must be printable ASCII, not empty and without spaces", "bad-option"
            )
        if not 0 < self.deadline < math.inf:
            raise SetupError(
                f"--deadline must be a number of seconds above 0, not {self.deadline}", "bad-option"
            )
        for name in self.allowed_hosts:
            if host_name(name) is None:
                raise SetupError(f"--allow-host takes a host name, not {name!r}", "bad-option")

    def serves(self, host_header: str) -> bool:
        """Whether a request may call the service by this name.

        A web page can point its own name at 127.0.0.1, but cannot change the Host header.
        """
        name = host_name(host_header)
        if name is None:
            return False
        if is_loopback(name) or name in map(host_name, self.allowed_hosts):
            return True
        # The names of a public address are unknown here, and the token guards it.
        return not is_loopback(self.host) and not self.allowed_hosts


def host_name(authority: str) -> str | None:
    """The name in `name[:port]`, or None if the text is not of that shape."""
    found = re.fullmatch(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::[0-9]+)?", authority.lower())
    return found and (found[1] or found[2])


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
