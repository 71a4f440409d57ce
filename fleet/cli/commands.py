"""Each command and its module in fleet.cli, as --help groups them. A run imports only its own."""

GROUPS = {
    "Start": {"add": "editing", "deploy": "connecting"},
    "Every day": {
        "verify": "connecting",
        "diff": "connecting",
        "hosts": "offline",
        "set": "editing",
        "rollback": "connecting",
        "remove": "connecting",
    },
    "Looks": {
        "design": "design",
        "preview": "preview",
        "segments": "offline",
        "import": "importing",
        "prompt": "prompt",
        "pull": "connecting",
    },
    "Advanced": {
        "init": "offline",
        "export": "exporting",
        "render": "offline",
        "capture": "connecting",
        "demo": "demo",
    },
}
MODULES = {command: module for group in GROUPS.values() for command, module in group.items()}
