"""The same job in pyinfra. It keeps no state and no backups, and takes no lock."""

import io
import json
import shlex

from pyinfra import host
from pyinfra.facts.files import FileContents
from pyinfra.facts.server import Which
from pyinfra.operations import files, server

folder = f"{host.data.home}/.claude"
script, settings = f"{folder}/statusline.sh", f"{folder}/settings.json"

if not host.get_fact(Which, command="jq"):
    server.packages(packages=["jq"], _sudo=True)

files.template(src="statusline.sh.j2", dest=script, mode="755", label=host.data.label)

tests = [f"echo {shlex.quote(text)} | {script} | grep -q {host.data.label}" for text in host.data.inputs]
server.shell(commands=" && ".join(tests))

values = json.loads("\n".join(host.get_fact(FileContents, path=settings) or ["{}"]))
values["statusLine"] = {"type": "command", "command": script}
files.put(src=io.StringIO(json.dumps(values, indent=2)), dest=settings)
