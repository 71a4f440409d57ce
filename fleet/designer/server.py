"""Serves the designer on loopback."""

import secrets
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Semaphore
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from zlib import crc32

from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from fleet.designer.app import create_app
from fleet.designer.drafts import Drafts
from fleet.errors import InputError, Mistake
from fleet.preview.stage import open_stage

_LOOPBACK = "127.0.0.1"
_USUAL_PORTS = range(20_000, 30_000)
_LAST_ANSWER_SECONDS = 15
_MOST_REQUESTS_AT_ONCE = 16


@dataclass(frozen=True)
class Designer:
    address: str
    server: BaseWSGIServer


class _Handler(WSGIRequestHandler):
    disable_nagle_algorithm = True

    def __init__(self, *arguments: Any) -> None:
        """This serves the connection. Ctrl-C closes one that was just accepted, under its thread."""
        with suppress(OSError):
            super().__init__(*arguments)

    def log(self, type: str, message: str, *args: object) -> None:
        """Log nothing, because every request's address holds the secret."""


@contextmanager
def _answering(app: WSGIApplication) -> Iterator[WSGIApplication]:
    """At the end it takes every turn, so the requests in progress finish before their scratch folder goes."""
    turns = Semaphore(_MOST_REQUESTS_AT_ONCE)

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with turns:
            return app(environ, start_response)

    try:
        yield answer
    finally:
        all(turns.acquire(timeout=_LAST_ANSWER_SECONDS) for _ in range(_MOST_REQUESTS_AT_ONCE))


@contextmanager
def listening(named_inventory: Path | None, port: int | None) -> Iterator[Designer]:
    """Port 0 is any free one. Requests are answered once the caller runs `server.serve_forever`."""
    drafts = Drafts(named_inventory)
    secret = secrets.token_urlsafe(24)
    with (
        open_stage() as stage,
        _bound(port, drafts.identity) as listener,
        _answering(create_app(drafts, stage, secret)) as app,
    ):
        port, fd = listener.getsockname()[1], listener.fileno()
        with make_server(_LOOPBACK, port, app, threaded=True, request_handler=_Handler, fd=fd) as server:
            yield Designer(f"http://{_LOOPBACK}:{port}/{secret}/", server)


def _bound(port: int | None, inventory: Path) -> socket.socket:
    if port is None:
        # The browser keeps unsaved work by port, so each inventory has a usual one.
        with suppress(OSError):
            usual = _USUAL_PORTS[crc32(bytes(inventory)) % len(_USUAL_PORTS)]
            return socket.create_server((_LOOPBACK, usual))
    try:
        return socket.create_server((_LOOPBACK, port or 0))
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        hint = "give another, or leave out --port to get a free one"
        raise InputError(Mistake("--port", f"cannot listen on port {port}: {reason}", hint)) from None
