"""Payloads like those that a client sends."""

import time
from typing import Any

from fleet.catalogue.agents import Agent

_MINUTE, _HOUR, _DAY = 60, 3600, 86400

# Of the fields that segments read, those that every session has, not null, before the first reply.
AT_STARTUP = (
    *("version", "transcript_path", "workspace.current_dir", "workspace.project_dir"),
    *("model.display_name", "thinking.enabled", "output_style.name", "context_window.context_window_size"),
    *("cost.total_cost_usd", "cost.total_duration_ms", "cost.total_lines_added", "cost.total_lines_removed"),
)


def payload_for(agent: Agent, directory: str) -> dict[str, Any]:
    """Every field that this agent sends."""
    payload = full_payload(directory)
    for parent, _, key in (path.rpartition(".") for path in agent.missing_fields):
        del (payload[parent] if parent else payload)[key]
    return payload


def full_payload(directory: str) -> dict[str, Any]:
    """Every known field. Its deadlines count from now, so that the countdowns always read the same."""
    soon = int(time.time()) + 50  # to spare, before a countdown loses its first minute
    return {
        "session_id": "00000000-0000-4000-8000-000000000000",
        "session_name": "fix the login",
        "prompt_id": "00000000-0000-4000-8000-000000000001",
        "transcript_path": f"{directory}/transcript.jsonl",
        "cwd": directory,
        "version": "2.1.358",
        "model": {"id": "claude-opus-5-6", "display_name": "Opus"},
        "output_style": {"name": "Explanatory"},
        "workspace": {
            "current_dir": directory,
            "project_dir": directory,
            "added_dirs": ["/srv/docs", "/srv/web"],
            "git_worktree": "login-fix",
            "repo": {"host": "example.com", "owner": "acme", "name": "api"},
        },
        "worktree": {
            "name": "login-fix",
            "path": directory,
            "branch": "worktree-login-fix",
            "original_cwd": directory,
            "original_branch": "main",
        },
        "cost": {
            "total_cost_usd": 1.2734,
            "total_duration_ms": 3_912_000,
            "total_api_duration_ms": 412_000,
            "total_lines_added": 156,
            "total_lines_removed": 23,
        },
        "context_window": {
            "used_percentage": 42.7,
            "remaining_percentage": 57.3,
            "context_window_size": 200_000,
            "total_input_tokens": 85_400,
            "total_output_tokens": 1_900,
            "current_usage": {
                "input_tokens": 1_200,
                "output_tokens": 1_900,
                "cache_creation_input_tokens": 7_200,
                "cache_read_input_tokens": 77_000,
            },
        },
        "exceeds_200k_tokens": False,
        "fast_mode": True,
        "thinking": {"enabled": True},
        "effort": {"level": "high"},
        "rate_limits": {
            "five_hour": {"used_percentage": 23.5, "resets_at": soon + 2 * _HOUR + 10 * _MINUTE},
            "seven_day": {"used_percentage": 76.2, "resets_at": soon + 3 * _DAY + 4 * _HOUR},
            "spend_limit": {"used_percentage": 12, "resets_at": soon + 18 * _DAY},
        },
        "prompt_cache": {
            "warm": True,
            "caching_observed": True,
            "ttl": "5m",
            "expires_at": soon + 4 * _MINUTE,
            "requests": 14,
            "misses": 0,
            "expected_rebuilds": 0,
            "hit_ratio": 0.9016,
            "cache_write_tokens": 7_200,
            "miss_recache_tokens": 0,
            "last_miss_at": None,
            "last_miss_cause": None,
            "miss_causes": {},
            "recache_tokens_if_cold": 85_400,
        },
        "vim": {"mode": "NORMAL"},
        "agent": {"name": "reviewer"},
        "pr": {
            "number": 42,
            "url": "https://example.com/acme/api/pull/42",
            "review_state": "approved",
            "kind": "pr",
        },
    }
