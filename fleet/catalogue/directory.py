"""Segments about where the agent works."""

from fleet.catalogue.kinds import JOB, MAX_WIDTH, Option, PayloadField, SegmentKind

_CURRENT_DIR = (PayloadField("workspace.current_dir", "string", at_startup=True),)

KINDS = (
    SegmentKind(
        "dir",
        "The current directory, shortened where the row is too wide.",
        90,
        _CURRENT_DIR,
        example="~/api",
    ),
    SegmentKind("folder", "The current directory's last part.", 90, _CURRENT_DIR, MAX_WIDTH, example="api"),
    SegmentKind(
        "project",
        "The last part of the directory in which the session started.",
        55,
        (PayloadField("workspace.project_dir", "string", at_startup=True),),
        MAX_WIDTH,
        example="api",
    ),
    SegmentKind(
        "added_dirs",
        "How many directories were added to the session.",
        20,
        (PayloadField("workspace.added_dirs", "array"),),
        example="+2 dirs",
    ),
    SegmentKind("branch", "The git branch, or `detached`.", 80, _CURRENT_DIR, MAX_WIDTH, example="main"),
    SegmentKind(
        "git_status",
        "Files in conflict `=`, staged `+`, modified `!`, untracked `?`; commits ahead `↑`, behind `↓`.",
        50,
        _CURRENT_DIR,
        JOB,
        example="+1 !2 ?1 ↑1",
        shared=True,
    ),
    SegmentKind(
        "git_diff",
        "Lines added and removed in tracked files since the last commit, staged or not.",
        47,
        _CURRENT_DIR,
        JOB,
        example="+42 -10",
        shared=True,
    ),
    SegmentKind("commit", "The current commit's short hash.", 36, _CURRENT_DIR, example="3f2a9c1"),
    SegmentKind(
        "worktree",
        "The linked git worktree's name.",
        45,
        (PayloadField("worktree.name", "string"), PayloadField("workspace.git_worktree", "string")),
        MAX_WIDTH,
        prefix="wt ",
        example="wt login-fix",
    ),
    SegmentKind(
        "repo",
        "The owner and name of the `origin` remote.",
        35,
        (PayloadField("workspace.repo.owner", "string"), PayloadField("workspace.repo.name", "string")),
        MAX_WIDTH,
        example="acme/api",
    ),
    SegmentKind(
        "pr",
        "The branch's pull request (`MR !42` on GitLab) and its review state.",
        48,
        (
            PayloadField("pr.number", "number"),
            PayloadField("pr.kind", "string"),
            PayloadField("pr.review_state", "string"),
            PayloadField("pr.url", "string"),
        ),
        {"link": Option(False, "Make it a link (OSC 8), which tmux may strip.")},
        example="PR #42 approved",
    ),
)
