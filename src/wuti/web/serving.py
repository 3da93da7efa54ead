"""Listens, and says where."""

import ipaddress
import socket
from dataclasses import dataclass
from pathlib import Path

import ifaddr
import uvicorn

from wuti.collection.collection import Collection
from wuti.document.errors import WutiError
from wuti.stages.recognize.known_texts import TextPaths
from wuti.web.app import create_app
from wuti.web.guard import Tokens


@dataclass(frozen=True)
class Server:
    listener: socket.socket
    tokens: Tokens | None
    """None while only this machine can connect."""
    runner: uvicorn.Server

    @classmethod
    def open(
        cls,
        host: str,
        port: int,
        collection: Collection | None = None,
        model: Path | None = None,
        text: TextPaths | None = None,
    ) -> "Server":
        """It takes connections from here on, and answers them once it runs."""
        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except (OSError, UnicodeError) as error:
            raise WutiError(f"cannot listen on {host}, port {port}; try another --port or --host ({error})") from error
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        local = ipaddress.ip_address(listener.getsockname()[0]).is_loopback
        tokens, names = (
            (None, [host]) if local else (Tokens(), [host, socket.gethostname(), f"{socket.gethostname()}.local"])
        )
        app = create_app(collection, model, tokens, names, text)
        options = uvicorn.Config(app, log_level="warning", proxy_headers=False, ws="none", timeout_graceful_shutdown=3)
        return cls(listener, tokens, uvicorn.Server(options))

    def addresses(self) -> list[str]:
        """The likeliest first. A home or school network's is private, and seldom among those that containers take."""
        host, port = self.listener.getsockname()[:2]
        hosts = [host]
        if ipaddress.ip_address(host).is_unspecified:
            found = [str(it.ip) for adapter in ifaddr.get_adapters() for it in adapter.ips if it.is_IPv4]
            hosts = sorted(found, key=lambda it: [it.startswith(start) for start in ("127.", "169.254.", "172.")])
        return [f"http://{f'[{it}]' if ':' in it else it}:{port}/" for it in hosts or ["localhost"]]

    def run(self) -> None:
        self.runner.run([self.listener])
