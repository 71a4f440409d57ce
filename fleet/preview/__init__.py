"""Run hosts' real scripts on this machine, to see their lines before a deploy."""
