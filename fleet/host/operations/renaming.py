"""A host that is adopted under a new name keeps the colour that the lock has for its old one."""

from dataclasses import replace

from fleet.host.outcome import Outcome
from fleet.host.scope import Scope
from fleet.host.visit import Visit


def in_color_of_old_name(visit: Visit, outcome: Outcome, new_names: dict[str, str]) -> Visit:
    """`new_names` is the whole run's, so that only one clone of a retired host gets its colour."""
    host = visit.host
    if not (visit.job.adopt and host.origin and host.has_distinct_color) or host.shared_home:
        return visit
    coloring = host.origin.coloring
    retired = coloring.lock.keys() - host.origin.host_names
    if host.label in coloring.locked or not retired:
        return visit
    from fleet.host.facts.observe import observe  # not at the top, which is imported before any login

    state = observe(visit.dialogue, host, Scope("none")).state
    if state and state.name in retired and new_names.setdefault(state.name, host.label) == host.label:
        outcome.renamed_from = state.name
        return replace(visit, host=replace(host, color=coloring.lock[state.name]))
    return visit
