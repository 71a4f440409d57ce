"""How much of a host a command looks at."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Scope:
    """What to observe, beside the machine and the state."""

    # "current": those that the inventory or the state names. "ever" adds those that were last given back.
    items: Literal["none", "current", "ever"] = "current"
    undoing: bool = False  # the command goes by the state, so what the inventory asks for must not stop it
    clients: bool = False  # and the variables that steer them
    clock: bool = False  # which a signature records, and by which a rollback orders deploys

    @property
    def goes_by_inventory(self) -> bool:
        return self.items != "none" and not self.undoing
