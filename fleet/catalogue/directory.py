"""Segments about where the agent works."""

from fleet.catalogue.kinds import JOB, MAX_WIDTH, Option, SegmentKind

_CURRENT_DIR = ("workspace.current_dir",)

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
        ("workspace.project_dir",),
        MAX_WIDTH,
        example="api",
    ),
    SegmentKind(
        "added_dirs",
        "How many directories were added to the session.",
        20,
        ("workspace.added_dirs",),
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
        ("worktree.name", "workspace.git_worktree"),
        MAX_WIDTH,
        prefix="wt ",
        example="wt login-fix",
    ),
    SegmentKind(
        "repo",
        "The owner and name of the `origin` remote.",
        35,
        ("workspace.repo.owner", "workspace.repo.name"),
        MAX_WIDTH,
        example="acme/api",
    ),
    SegmentKind(
        "pr",
        "The branch's pull request (`MR !42` on GitLab) and its review state.",
        48,
        ("pr.number", "pr.kind", "pr.review_state", "pr.url"),
        {"link": Option(False, "Make it a link (OSC 8), which tmux may strip.")},
        example="PR #42 approved",
    ),
)
