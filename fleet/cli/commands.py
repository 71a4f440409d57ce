"""Each command and its module in fleet.cli, in the order of --help. A run imports only its own."""

MODULES = {
    "deploy": "connecting",
    "diff": "connecting",
    "verify": "connecting",
    "rollback": "connecting",
    "remove": "connecting",
    "capture": "connecting",
    "pull": "connecting",
    "hosts": "offline",
    "render": "offline",
    "preview": "preview",
    "design": "design",
    "segments": "segments",
    "export": "exporting",
    "init": "offline",
    "import": "importing",
    "prompt": "prompt",
    "demo": "demo",
}
