"""The moments in a session that a preview can show."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

Payload = dict[str, Any]
Tree = Literal["clean", "edited", "dirty"]

# What the client sends before the first reply.
_AT_STARTUP = ("session_id", "transcript_path", "cwd", "version", "model", "effort", "thinking")


@dataclass(frozen=True)
class Scenario:
    title: str
    tree: Tree  # the state of the sample repository
    payload: Callable[[Payload], Payload] = dict  # made from the agent's full sample
    compactions: int = 1


def _new_session(full: Payload) -> Payload:
    directory = full["cwd"]
    return {key: full[key] for key in _AT_STARTUP if key in full} | {
        "workspace": {"current_dir": directory, "project_dir": directory, "added_dirs": []},
        "cost": dict.fromkeys(full["cost"], 0),
        "context_window": dict.fromkeys(full["context_window"]) | {"context_window_size": 200_000},
    }


def _near_the_limits(full: Payload) -> Payload:
    context = full["context_window"]
    context |= {"used_percentage": 94, "remaining_percentage": 6, "total_input_tokens": 188_000}
    context["current_usage"]["cache_read_input_tokens"] = 179_600
    for window, used in {"five_hour": 92, "seven_day": 84, "spend_limit": 97}.items():
        full["rate_limits"][window]["used_percentage"] = used
    full["cost"] |= {"total_cost_usd": 48.9, "total_duration_ms": 16_920_000}
    return full


WORKING = Scenario("At work", "edited")

SCENARIOS: Mapping[str, Scenario] = {
    "working": WORKING,
    "new": Scenario("A new session", "clean", _new_session, compactions=0),
    "limits": Scenario("Near the limits", "edited", _near_the_limits, compactions=4),
    "dirty": Scenario("A dirty repository", "dirty"),
    "empty": Scenario("An empty payload: {}", "clean", lambda _: {}, compactions=0),
}
