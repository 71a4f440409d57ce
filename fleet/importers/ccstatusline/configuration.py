"""The settings file of ccstatusline, formats 1 to 4. They differ in nothing else that fleet reads."""

import json
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from fleet.errors import InputError, Mistake
from fleet.importers.imported import MOST_SEGMENTS

NEWEST_FORMAT = 4

# Bookkeeping, and how ccstatusline finds its width: fleet fits a row by itself.
_UNSEEN = {"id", "updatemessage", "installation", "exportedBy", "flexMode", "compactThreshold"}
_UNSEEN |= {"gitCacheTtlSeconds", "terminalWidthCacheTtlSeconds"}
_WHERE = "ccstatusline keeps its settings in ~/.config/ccstatusline/settings.json"


class _Members(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, allow_inf_nan=False, coerce_numbers_to_str=True, extra="allow"
    )

    @property
    def unknown(self) -> dict[str, Any]:
        """The members that fleet does not read, and that may change how the line looks."""
        return {
            name: value for name, value in (self.model_extra or {}).items() if value and name not in _UNSEEN
        }

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, members: Any) -> Any:
        if isinstance(members, dict):
            return {name: value for name, value in members.items() if value is not None}
        return members


class Widget(_Members):
    type: str
    color: str = ""
    background_color: str = ""
    bold: bool = False
    dim: bool | str = False
    raw_value: bool = False
    character: str | None = None
    custom_text: str = ""
    custom_symbol: str = ""
    command_path: str = ""
    preserve_colors: bool = False
    timeout: float = 1000.0
    max_width: float = 0.0
    merge: bool | str = False
    number_format: dict[str, Any] = Field(default_factory=dict)
    metadata: dict[str, str] = Field(default_factory=dict)


class Powerline(_Members):
    enabled: bool = False
    theme: str = ""


class Configuration(_Members):
    version: int = 1
    lines: list[list[Widget]]
    color_level: int = 2
    default_separator: str = ""
    default_padding: str = ""
    default_padding_side: str = "both"
    inherit_separator_colors: bool = False
    global_bold: bool = False
    minimalist_mode: bool = False
    override_foreground_color: str = ""
    override_background_color: str = ""
    number_format: dict[str, Any] = Field(default_factory=dict)
    custom_command_cache_ttl_seconds: float = 0.0
    powerline: Powerline = Field(default_factory=Powerline)

    @property
    def separates_all(self) -> bool:
        """Whether a separator stands between any two widgets that are not merged."""
        return bool(self.default_separator or self.powerline.enabled)


def read_configuration(text: str, source: str) -> Configuration:
    def refusal(message: str, hint: str) -> InputError:
        return InputError(Mistake(source, message, hint))

    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        message = f"is not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}"
        raise refusal(message, "mend it there; JSON has no comments or trailing commas") from None
    except (ValueError, RecursionError):
        raise refusal("holds a value too long or too deeply nested to read", _WHERE) from None
    lines = document.get("lines") if isinstance(document, dict) else None
    if not isinstance(lines, list):
        raise refusal('is not ccstatusline\'s settings: it has no list of "lines"', _WHERE)
    if sum(len(line) or 1 if isinstance(line, list) else 1 for line in lines) > MOST_SEGMENTS:
        raise refusal(f"has more than the limit of {MOST_SEGMENTS} widgets", "remove some")
    try:
        return Configuration.model_validate(document)
    except ValidationError as error:
        problem = error.errors()[0]
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:60]}" for step in problem["loc"][:5])
    expected = "Input should be an object" if problem["type"] == "model_type" else problem["msg"]
    message = f"{place[1:]}: {expected.lower().replace('input ', '')}"
    raise refusal(message, "mend it, or save the settings from ccstatusline again")
