"""One command on many hosts."""

from fleet.rollout.pace import Pace
from fleet.rollout.pool import Result, open_pool
from fleet.rollout.signature import sign

__all__ = ["Pace", "Result", "open_pool", "sign"]
