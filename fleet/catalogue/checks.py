"""The names under which findings are reported. Each is a heading of docs/troubleshooting.md."""

CHECKS = (
    *("script", "executable", "bash", "jq", "degradation", "speed", "settings", "identity", "wrap"),
    *("hooks", "managed", "shadowed", "trust"),
    *("plugin", "confirm", "frame"),
    *("client", "live", "schema"),
    *("ssh", "write", "state", "inventory", "color", "drift"),
)
