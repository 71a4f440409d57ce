"""What a line shows for the payload `{}`, in words that hold on any machine."""

from dataclasses import replace

from fleet.catalogue.agents import Agent
from fleet.inventory.model import AgentSetup, Host, Look, Segment
from fleet.preview.payloads import RealPayload
from fleet.preview.scenes import Scene, sample_host
from fleet.preview.stage import NO_WIDTH, Stage, placeholder, with_segments


def rows_for_empty_payload(stage: Stage, look: Look, host: Host | None, agent: Agent) -> tuple[str, ...]:
    """The real script's rows, run in `/` without COLUMNS. `<name>` stands for what the machine supplies."""
    host = host or replace(sample_host(), label="<hostname>")
    host = replace(host, look=look, agents=(AgentSetup(agent),))
    scene = Scene(with_segments(host, _on_any_machine), None, wraps=False)
    [preview] = stage.run([scene], [NO_WIDTH], RealPayload("{}", home="/nonexistent"))
    return preview.lines


def _on_any_machine(segment: Segment) -> Segment:
    reads_the_machine = not segment.kind.fields and segment.kind.name not in ("host", "text", "field")
    return placeholder(segment) if reads_the_machine else segment
