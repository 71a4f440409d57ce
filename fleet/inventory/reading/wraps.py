"""The `wrap` key: another status line, shown after the host's name."""

from pathlib import Path
from typing import Any

from pydantic import ValidationInfo

from fleet.errors import InputError
from fleet.inventory.model import Wrap
from fleet.inventory.reading.values import STRING, Schema, filled_text, shell_command
from fleet.inventory.wording import Refusal, shown
from fleet.local_files import read_text

MOST_SCRIPT_BYTES = 2**20

SCHEMA: Schema = {
    "anyOf": [
        {"enum": ["existing", False]},
        *(
            {"type": "object", "properties": {key: STRING}, "required": [key], "additionalProperties": False}
            for key in ("command", "file")
        ),
    ]
}


def read_wrap(value: object, info: ValidationInfo) -> Wrap | bool:
    """False takes an inherited one away. The validation's context has the inventory's folder."""
    assert info.context is not None
    match value:
        case False:
            return False
        case str() if value.strip().lower() == "existing":
            return Wrap(existing=True)
        case {"command": command, **more} if not more:
            return Wrap(command=shell_command(command, example="npx -y ccstatusline"))
        case {"file": name, **more} if not more:
            return Wrap(file=filled_text(name), file_text=_script_once(filled_text(name), info.context))
    hint = 'set wrap to "existing" or false, wrap.command to a command, or wrap.file to the path of a script'
    raise Refusal(f"{shown(value)} names no line to wrap", hint)


def _script_once(name: str, context: dict[str, Any]) -> str:
    """A thousand tables may name one file."""
    scripts: dict[str, str] = context["scripts"]
    if name not in scripts:
        scripts[name] = _script(name, context["folder"])
    return scripts[name]


def _script(name: str, folder: Path) -> str:
    try:
        text = read_text((folder / Path(name).expanduser()).absolute())
    except InputError as error:
        [mistake] = error.mistakes
        raise Refusal(f"{mistake.place} {mistake.message}", mistake.hint) from None
    except RuntimeError:
        raise Refusal(f"{shown(name)} is in the home of an unknown user", "check the path") from None
    if len(text.encode()) > MOST_SCRIPT_BYTES or "\0" in text:
        hint = "install a program on the hosts, and wrap its command"
        raise Refusal(f"{shown(name)} is not a script of at most 1 MB of text", hint)
    if text.partition("\n")[0].endswith("\r"):
        raise Refusal(f"{shown(name)} has CRLF line ends, so it cannot start", "save it with LF line ends")
    return text
