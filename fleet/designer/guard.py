"""Keeps the designer to the one who started it."""

import re
import secrets

from flask import Flask, Response, abort, request

MOST_REQUEST_BYTES = 2 * 1024 * 1024

# Any port, because `ssh -L` may forward from another.
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def guard(app: Flask, secret: str) -> None:
    app.config["MAX_CONTENT_LENGTH"] = MOST_REQUEST_BYTES

    @app.before_request
    def refuse_foreign_requests() -> None:
        host = request.headers.get("Host", "")
        if not _LOOPBACK_HOST.fullmatch(host):
            abort(403, "The designer answers only at 127.0.0.1 or localhost.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "The designer answers only its own page.")
        if not secrets.compare_digest(request.path.split("/")[1].encode(), secret.encode()):
            abort(403, "Open the whole address that `fleet design` printed. It changes at every start.")

    @app.after_request
    def confine_the_page(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
