"""Run hosts' real scripts on this machine, to see their lines before a deploy."""

from fleet.preview.stage import Preview

__all__ = ["Preview"]
