"""Segments about what the session has used."""

from fleet.catalogue.kinds import JOB, Option, SegmentKind, gauge

_RESET = {
    "countdown": Option(True, "Show when the limit resets."),
    "reset": Option(
        "countdown",
        "Show the time until the reset, or the host's time of day.",
        choices=("countdown", "clock"),
    ),
}
# Only for a limit whose period has a known length.
_PACE = {"pace": Option(False, "Say when the limit will run out, if at this rate that is before its reset.")}


def _limit(name: str, window: str, summary: str, priority: int, prefix: str, example: str) -> SegmentKind:
    return SegmentKind(
        name,
        f"{summary}, and the time to its reset.",
        priority,
        (f"rate_limits.{window}.used_percentage", f"rate_limits.{window}.resets_at"),
        gauge(70, 90) | _RESET | ({} if name == "spend" else _PACE),
        counts_time=True,
        prefix=prefix,
        example=prefix + example,
    )


KINDS = (
    SegmentKind(
        "context",
        "How full the context window is, as the client reports it.",
        70,
        ("context_window.used_percentage",),
        gauge(70, 90),
        since="2.1.6",
        prefix="ctx ",
        example="ctx 43%",
    ),
    SegmentKind(
        "tokens",
        "Tokens in the context, and the window's size.",
        34,
        (
            "context_window.current_usage.input_tokens",
            "context_window.current_usage.cache_creation_input_tokens",
            "context_window.current_usage.cache_read_input_tokens",
            "context_window.context_window_size",
        ),
        example="85k/200k",
    ),
    SegmentKind(
        "cost",
        "The client's estimate of the session's cost.",
        46,
        ("cost.total_cost_usd",),
        prefix="$",
        example="$1.27",
    ),
    SegmentKind(
        "duration", "How long the session has run.", 24, ("cost.total_duration_ms",), example="1h05m"
    ),
    SegmentKind(
        "lines",
        "Lines added and removed, once there are any.",
        26,
        ("cost.total_lines_added", "cost.total_lines_removed"),
        example="+156 -23",
    ),
    _limit("five_hour", "five_hour", "Use of a subscription's five-hour limit", 58, "5h ", "24% (2h10m)"),
    _limit("seven_day", "seven_day", "Use of a subscription's weekly limit", 54, "7d ", "76% (3d4h)"),
    _limit("spend", "spend_limit", "Use of a gateway's spend limit", 52, "spend ", "12% (18d0h)"),
    SegmentKind(
        "prompt_cache",
        "The prompt cache's hit ratio and the time until it expires, or `cold`.",
        21,
        (
            "prompt_cache.warm",
            "prompt_cache.caching_observed",
            "prompt_cache.hit_ratio",
            "prompt_cache.expires_at",
        ),
        counts_time=True,
        since="2.1.251",
        prefix="cache ",
        example="cache 90% (4m)",
    ),
    SegmentKind(
        "compactions",
        "How often the session was compacted, once it has been.",
        23,
        ("transcript_path",),
        JOB,
        prefix="compactions ",
        example="compactions 2",
    ),
)
