"""The designer's routes. Each answers one question of the page, in JSON, or refuses it in plain text."""

from collections.abc import Callable

from flask import Flask, Response, jsonify, request
from flask.json.provider import DefaultJSONProvider
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from fleet.designer import drawings, exchange
from fleet.designer.drafts import Drafts
from fleet.designer.forms import catalogue
from fleet.designer.guard import MOST_REQUEST_BYTES, guard
from fleet.designer.pins import pins
from fleet.designer.questions import Question
from fleet.designer.review import review
from fleet.designer.view import view
from fleet.errors import InputError, Mistake
from fleet.hints import command_line
from fleet.inventory.writing.writer import ChangedMeanwhile
from fleet.preview.stage import Stage


def create_app(drafts: Drafts, stage: Stage, secret: str) -> Flask:
    app = Flask(__name__, static_folder="page", static_url_path=f"/{secret}")
    app.json = DefaultJSONProvider(app)
    app.json.sort_keys = False  # the page lists an inventory's tables in the file's order
    guard(app, secret)
    app.add_url_rule(f"/{secret}/", "page", lambda: app.send_static_file("index.html"))
    app.add_url_rule(f"/{secret}/api/catalogue", "catalogue", catalogue)
    app.add_url_rule(f"/{secret}/api/file", "file", lambda: _file(drafts))
    answers: dict[str, Callable[[Question], object]] = {
        "check": drafts.mistakes,
        "view": lambda asked: view(drafts.draft(asked), stage, asked),
        "lines": lambda asked: drawings.lines(drafts.draft(asked), stage, asked),
        "pins": lambda asked: pins(drafts.draft(asked)),
        "import": lambda asked: exchange.imported(drafts.draft(asked), asked.text),
        "export": lambda asked: exchange.exported(drafts.draft(asked), stage, asked),
        "diff": lambda asked: review(drafts, asked),
        "save": drafts.save,
    }
    rule = f"/{secret}/api/<any({', '.join(answers)}):route>"
    app.post(rule, endpoint="answer")(lambda route: jsonify(answers[route](_asked())))
    app.register_error_handler(InputError, _mistaken)
    app.register_error_handler(HTTPException, _refused)
    return app


def _file(drafts: Drafts) -> dict[str, object]:
    mistakes = drafts.follow()
    file, saved = drafts.opened
    return {
        "path": str(drafts.identity),
        "version": file.version,
        "document": saved.document,
        "mistakes": mistakes,
        "commands": [command_line([name], drafts.named) for name in ("diff", "deploy")],
        "restart": command_line(["design", "--port", request.environ["SERVER_PORT"]], drafts.named),
    }


def _asked() -> Question:
    try:
        return Question.model_validate_json(request.get_data())
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise InputError(Mistake(f"The request's {place or 'body'}", problem["msg"])) from None


def _mistaken(error: InputError) -> Response:
    said = ((each.place, "; ".join(filter(None, (each.message, each.hint)))) for each in error.mistakes)
    text = " ".join(f"{place}: {words}." if place else f"{words}." for place, words in said)
    return Response(text, 409 if isinstance(error, ChangedMeanwhile) else 422, mimetype="text/plain")


def _refused(error: HTTPException) -> Response:
    too_large = f"That is more than the limit of {MOST_REQUEST_BYTES // 2**20} MB for one request."
    text = too_large if isinstance(error, RequestEntityTooLarge) else error.description
    return Response(f"{text}\n", error.code, mimetype="text/plain")
