"""The kinds of segment that an inventory can define."""

from fleet.catalogue.kinds import JOB, MAX_WIDTH, Option, SegmentKind

KINDS = (
    SegmentKind("text", "Fixed text.", 50, options={"text": Option("", "What to show.")}),
    SegmentKind(
        "field",
        "A string, number or boolean from the client's payload.",
        50,
        options={"field": Option("", "A dotted path, such as `model.id` or `workspace.added_dirs.0`.")}
        | MAX_WIDTH,
    ),
    SegmentKind(
        "command",
        "The first line that a command prints.",
        50,
        options={"command": Option("", "Run by bash on the host, in the current directory.")}
        | {"payload": Option(False, "Give the command the client's payload on its stdin.")}
        | JOB
        | MAX_WIDTH,
    ),
)
