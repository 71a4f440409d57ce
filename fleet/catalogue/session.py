"""Segments about the model and the session."""

from fleet.catalogue.kinds import JOB, MAX_WIDTH, PayloadField, SegmentKind

KINDS = (
    SegmentKind(
        "model",
        "The model's name; where the payload has none, the agent's.",
        60,
        (PayloadField("model.display_name", "string", at_startup=True),),
        MAX_WIDTH,
        example="Opus",
    ),
    SegmentKind(
        "effort",
        "The effort level.",
        30,
        (PayloadField("effort.level", "string"),),
        since="2.1.119",
        example="high",
    ),
    SegmentKind(
        "thinking",
        "Shown while extended thinking is on.",
        22,
        (PayloadField("thinking.enabled", "boolean", at_startup=True),),
        since="2.1.119",
        example="thinking",
    ),
    SegmentKind(
        "fast", "Shown while fast mode is on.", 32, (PayloadField("fast_mode", "boolean"),), example="fast"
    ),
    SegmentKind(
        "agent",
        "The agent that the session was started with.",
        38,
        (PayloadField("agent.name", "string"),),
        MAX_WIDTH,
        prefix="@",
        example="@reviewer",
    ),
    SegmentKind(
        "output_style",
        "The output style, unless it is the default.",
        18,
        (PayloadField("output_style.name", "string", at_startup=True),),
        example="Explanatory",
    ),
    SegmentKind(
        "vim",
        "The vim mode, in place of the client's own indicator.",
        72,
        (PayloadField("vim.mode", "string"),),
        example="NORMAL",
    ),
    SegmentKind(
        "session",
        "The session's name, once it has one.",
        28,
        (PayloadField("session_name", "string"),),
        MAX_WIDTH,
        example="fix the login",
    ),
    SegmentKind(
        "account",
        "Who is signed in: `oauthAccount.emailAddress` of the client's `.claude.json`, up to the `@`. "
        "Hidden while an API key, an `apiKeyHelper` or a cloud provider is set, "
        "and under `CLAUDE_CODE_SUBPROCESS_ENV_SCRUB`.",
        65,
        options=JOB | MAX_WIDTH,
        example="ana.work",
    ),
    SegmentKind(
        "version",
        "The client's version. Hidden in Verboo Code, which sends a fixed number.",
        10,
        (PayloadField("version", "string", at_startup=True),),
        prefix="v",
        example="v2.1.358",
    ),
)
