"""One command on many hosts."""

from fleet.rollout.pace import Pace
from fleet.rollout.pool import Result, roll_out
from fleet.rollout.signature import sign

__all__ = ["Pace", "Result", "roll_out", "sign"]
