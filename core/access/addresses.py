"""Where the dashboard listens, and where others find it."""

import os
from urllib.parse import urlsplit

from core.errors import InkatlasError

LOOPBACK = ("127.0.0.1", "localhost", "::1")
EVERYWHERE = ("0.0.0.0", "::", "", None)
PROXY = "INKATLAS_PROXY"  # the variable that holds the address of a proxy in front of the server


def proxy() -> str:
    """Empty if there is none."""
    address = os.environ.get(PROXY, "").rstrip("/")
    try:
        parts = urlsplit(address)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if address and not usable:
        raise InkatlasError(
            f'A proxy\'s address is like https://ink.example.org, and "{address}" is not.'
        )
    return address


def origin(address: str) -> str:
    """As a browser spells it."""
    parts = urlsplit(address.lower())
    usual = {"http": ":80", "https": ":443"}.get(parts.scheme, "")
    return f"{parts.scheme}://{parts.netloc.removesuffix(usual)}"


def hosts(listening: str | None) -> list[str]:
    """What others can call this machine, the likeliest first."""
    if listening and listening not in EVERYWHERE:
        return [f"[{listening}]" if ":" in listening else listening]
    import ifaddr

    found = [str(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4]
    usable = [ip for ip in found if not ip.startswith(("127.", "169.254."))]
    # Home and office networks come before the 172.x that containers and virtual machines take.
    return sorted(usable, key=lambda ip: (ip[:4] == "172.", ip[:4] != "192.")) or ["localhost"]
