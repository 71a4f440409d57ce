"""Segments about the machine."""

from fleet.catalogue.kinds import JOB, Option, SegmentKind, gauge

KINDS = (
    SegmentKind("host", "The host's label in its colour, then the badge.", 100, example="web-01 PROD"),
    SegmentKind("user", "The account that runs the agent; `root` is red.", 75, example="deploy"),
    SegmentKind(
        "clock",
        "The host's local time.",
        15,
        options={"format": Option("%H:%M", "A `strftime` format. jq 1.6 gets `%Z` wrong in summer time.")},
        counts_time=True,
        example="14:05",
    ),
    SegmentKind("load", "The one-minute load average.", 40, prefix="load ", example="load 0.42"),
    SegmentKind(
        "memory",
        "Memory in use, of the cgroup's limit if there is one.",
        42,
        options=gauge(80, 90),
        prefix="mem ",
        example="mem 61%",
    ),
    SegmentKind(
        "disk",
        "How full the current directory's file system is.",
        44,
        options=gauge(80, 90) | JOB,
        prefix="disk ",
        example="disk 48%",
        shared=True,
    ),
    SegmentKind("tmux", "The tmux session's name.", 25, options=JOB, prefix="tmux ", example="tmux work"),
)
