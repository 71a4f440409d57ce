import json
from pathlib import Path

_SSH = {"ssh_config_file": "ssh_config", "ssh_allow_agent": False, "ssh_look_for_keys": False}
_SSH |= {"ssh_known_hosts_file": "known_hosts", "ssh_strict_host_key_checking": "yes"}
servers = [
    (name, data | _SSH) for name, data in json.loads(Path("hosts.json").read_text())["all"]["hosts"].items()
]
