"""The socket and the HTTP server."""

import gc
import signal
import socket
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI

from strategies.errors import UnavailableError

MOST_CONNECTIONS = 200  # past this it answers 503


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        raise UnavailableError(f"cannot listen on {host[:100]} port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each body waits 40 ms behind its headers
    return listener


def is_local(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(app: FastAPI, listener: socket.socket) -> None:
    gc.freeze()
    config = uvicorn.Config(
        app,
        log_level="warning",
        limit_concurrency=MOST_CONNECTIONS,
        server_header=False,
        proxy_headers=False,  # a header could otherwise name another user's connection as the client
        timeout_graceful_shutdown=5,
    )
    server = uvicorn.Server(config)
    for number in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises the signal again once it has stopped
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    server.run([listener])
