"""Setting Streamlit's server up as private or shared, however it was started."""

import logging
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Thread

from starlette.middleware import Middleware
from streamlit import config, net_util
from streamlit.web.server.server_util import get_url

from core.access import addresses, links
from core.access.gate import Gate
from core.access.roles import Role
from core.workspace.database import Workspace


def is_shared() -> bool:
    return config.get_option("server.address") not in addresses.LOOPBACK or bool(addresses.proxy())


def guard() -> Middleware:
    # Faced with an unknown origin, Streamlit would ask a web service for this machine's address.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    logging.getLogger("uvicorn.access").disabled = True  # It would print the links' secrets.
    _share()
    config.on_config_parsed(_share, force_connect=True)  # An edited config.toml is read again.
    return Middleware(Gate, folder=Workspace.at().folder, shared=is_shared)


def _share() -> None:
    if is_shared():
        # The gate checks the origin, and a host name of any kind gets nowhere without the cookie.
        config.set_option("server.allowedHosts", [])
        config.set_option("server.corsAllowedOrigins", [*filter(None, [addresses.proxy()])])
        config.set_option("client.showErrorDetails", "none")


@asynccontextmanager
async def announcing(app: object) -> AsyncIterator[None]:
    """Once the port is known, print the address or links, and open the owner's browser."""
    hosts = addresses.hosts(config.get_option("server.address"))
    start = get_url(hosts[0])
    if is_shared():
        made = links.update(Workspace.at().folder, address=addresses.proxy() or start)
        start = made.url(Role.EDIT)
        print(f"Inkatlas is shared. Whoever has a link can use it.\n\n{made.listing()}\n")
        if hosts[1:] and not addresses.proxy():
            print(f"On other networks, this machine is {' or '.join(hosts[1:])}.")
        if start.startswith("http:"):
            print("Plain HTTP is not encrypted, so share it only on a network that you trust.")
        print("`inkatlas links --revoke all` replaces the links.")
    else:
        print(f"Inkatlas is at {start} and open to this machine only.")
    print("Ctrl+C stops it.", flush=True)
    if not config.get_option("server.headless"):
        Thread(target=webbrowser.open, args=(start,), daemon=True).start()
    yield
