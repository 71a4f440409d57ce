"""Segments about the model and the session."""

from fleet.catalogue.kinds import JOB, MAX_WIDTH, SegmentKind

KINDS = (
    SegmentKind(
        "model",
        "The model's name; where the payload has none, the agent's.",
        60,
        ("model.display_name",),
        MAX_WIDTH,
        example="Opus",
    ),
    SegmentKind("effort", "The effort level.", 30, ("effort.level",), since="2.1.119", example="high"),
    SegmentKind(
        "thinking",
        "Shown while extended thinking is on.",
        22,
        ("thinking.enabled",),
        since="2.1.119",
        example="thinking",
    ),
    SegmentKind("fast", "Shown while fast mode is on.", 32, ("fast_mode",), example="fast"),
    SegmentKind(
        "agent",
        "The agent that the session was started with.",
        38,
        ("agent.name",),
        MAX_WIDTH,
        prefix="@",
        example="@reviewer",
    ),
    SegmentKind(
        "output_style",
        "The output style, unless it is the default.",
        18,
        ("output_style.name",),
        example="Explanatory",
    ),
    SegmentKind(
        "vim", "The vim mode, in place of the client's own indicator.", 72, ("vim.mode",), example="NORMAL"
    ),
    SegmentKind(
        "session",
        "The session's name, once it has one.",
        28,
        ("session_name",),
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
        ("version",),
        prefix="v",
        example="v2.1.358",
    ),
)
