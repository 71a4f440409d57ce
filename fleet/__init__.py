"""A status line that names the host, for Claude Code on every server."""
