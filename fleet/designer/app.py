"""The designer's routes. Each answers one question of the page, in JSON."""

from dataclasses import asdict
from typing import TypeVar

from flask import Blueprint, Flask, Response, jsonify, request
from flask.json.provider import DefaultJSONProvider
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from fleet.designer import exchange, questions, wall
from fleet.designer.drafts import Drafts
from fleet.designer.forms import catalogue
from fleet.designer.guard import MOST_REQUEST_BYTES, guard
from fleet.designer.pins import pins
from fleet.designer.review import changed_lines, changed_text
from fleet.designer.view import view
from fleet.errors import InputError, Mistake
from fleet.hints import command_line
from fleet.inventory.writing.writer import ChangedMeanwhile
from fleet.preview.stage import Stage

Q = TypeVar("Q", bound=questions.Question)
Answer = dict[str, object]


class _OrderedJson(DefaultJSONProvider):
    sort_keys = False  # the page lists an inventory's tables in the file's order


def create_app(drafts: Drafts, stage: Stage, secret: str) -> Flask:
    app = Flask(__name__, static_folder="page", static_url_path=f"/{secret}")
    app.json = _OrderedJson(app)
    guard(app, secret)
    app.add_url_rule(f"/{secret}/", "page", lambda: app.send_static_file("index.html"))
    app.register_blueprint(_routes(drafts, stage), url_prefix=f"/{secret}/api")
    app.register_error_handler(InputError, _mistaken)
    app.register_error_handler(HTTPException, _refused)
    return app


def _routes(drafts: Drafts, stage: Stage) -> Blueprint:
    routes = Blueprint("api", __name__)

    @routes.get("/catalogue")
    def get_catalogue() -> Answer:
        return catalogue()

    @routes.get("/file")
    def get_file() -> Answer:
        mistakes: tuple[Mistake, ...] = ()
        try:
            drafts.follow()
        except InputError as error:
            mistakes = error.mistakes
        file, document = drafts.opened
        return {
            "path": str(drafts.identity),
            "version": file.version,
            "document": document,
            "mistakes": list(map(asdict, mistakes)),
            "commands": [command_line([name], drafts.named) for name in ("diff", "deploy")],
            "restart": command_line(["design", "--port", request.environ["SERVER_PORT"]], drafts.named),
        }

    @routes.post("/check")
    def check() -> Answer:
        return {"mistakes": list(map(asdict, drafts.mistakes(_asked(questions.AboutDraft))))}

    @routes.post("/view")
    def get_view() -> Answer:
        question = _asked(questions.View)
        return view(drafts.draft(question), stage, question)

    @routes.post("/wall")
    def get_wall() -> Answer:
        question = _asked(questions.Wall)
        return wall.listing(drafts.draft(question), question)

    @routes.post("/lines")
    def get_lines() -> Answer:
        question = _asked(questions.Lines)
        return {"lines": wall.lines(drafts.draft(question), stage, question)}

    @routes.post("/pins")
    def get_pins() -> Answer:
        return pins(drafts.draft(_asked(questions.AboutDraft)))

    @routes.post("/import")
    def translate() -> Answer:
        question = _asked(questions.Import)
        return exchange.imported(drafts.draft(question), question.text)

    @routes.post("/export")
    def export() -> Answer:
        question = _asked(questions.Export)
        return {"text": exchange.exported(drafts.draft(question), stage, question)}

    @routes.post("/diff")
    def get_diff() -> Answer:
        question = _asked(questions.AboutDraft)
        text = changed_text(*drafts.texts(question))
        return {**text, **changed_lines(drafts.saved(question).places, drafts.draft(question).places)}

    @routes.post("/save")
    def save() -> Answer:
        drafts.save(_asked(questions.AboutDraft))
        return {}

    return routes


def _asked(kind: type[Q]) -> Q:
    try:
        return kind.model_validate_json(request.get_data())
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise InputError(Mistake(f"The request's {place or 'body'}", problem["msg"])) from None


def _mistaken(error: InputError) -> tuple[Response, int]:
    status = 409 if isinstance(error, ChangedMeanwhile) else 422
    return jsonify(mistakes=list(map(asdict, error.mistakes))), status


def _refused(error: HTTPException) -> Response:
    too_large = f"That is more than the limit of {MOST_REQUEST_BYTES // 2**20} MB for one request."
    text = too_large if isinstance(error, RequestEntityTooLarge) else error.description
    return Response(f"{text}\n", error.code, mimetype="text/plain")
