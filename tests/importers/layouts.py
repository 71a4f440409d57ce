"""An import, loaded and drawn."""

import re
import tomllib

from tests.inventory.reading import inventory
from tests.script.harness import Script

# An import must not change this segment.
BUSY_INVENTORY = """\
[hosts.web]
[segments.dir]
prefix = "in "
"""


def sketch(imported):
    """The rows, with each segment as `prefix<kind/colour>suffix`, or its bare kind."""

    def drawn(name):
        if not (keys := imported.tables.get(("segments", name))):
            return name
        kind = keys.get("use") or keys.get("field") or keys["text"] or "command"
        color = f"/{keys['color']}" if "color" in keys else ""
        return f"{keys.get('prefix', '')}<{kind}{color}>{keys.get('suffix', '')}"

    return "\n".join(
        " ".join(map(drawn, row.split())) for row in imported.tables["layouts", imported.name]["rows"]
    )


def script_of(imported, folder, toml=None):
    return Script(folder, f'layout = "{imported.name}"\n{toml or imported.toml}').stretch_time_limits()


def switched_on(imported):
    return re.sub(r'(?m)^(text = ""\n# To run.*\n)?# ', "", imported.toml)


def assert_is_safe_to_append(imported):
    before, after = inventory(BUSY_INVENTORY), inventory(BUSY_INVENTORY + imported.toml)
    layouts = dict(after.layouts)
    segments = layouts.pop(imported.name).segments
    assert layouts == before.layouts
    assert not any(each.kind.name == "command" for each in segments)
    assert imported.toml.replace("\n", "").encode().decode() == re.sub(
        "[\0-\x1f\x7f-\x9f]", "", imported.toml
    )
    written = tomllib.loads(imported.toml)
    assert {(part, name): keys for part in written for name, keys in written[part].items()} == imported.tables
