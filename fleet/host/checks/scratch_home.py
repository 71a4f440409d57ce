"""When it is safe to start a host's client in a throw-away home."""

from fleet.catalogue.agents import Agent
from fleet.host.facts.sources import Managed

# Managed settings reach the throw-away client too. Any other key could give it credentials, an address or
# a program to run, and new keys keep coming: so this lists what is safe, not what is not.
_HARMLESS_MANAGED_KEYS = {
    "$schema",
    "allowManagedHooksOnly",
    "allowManagedMcpServersOnly",
    "allowManagedPermissionRulesOnly",
    "allowedMcpServers",
    "attribution",
    "availableModels",
    "cleanupPeriodDays",
    "companyAnnouncements",
    "deniedMcpServers",
    "disableAllHooks",
    "includeCoAuthoredBy",
    "model",
    "outputStyle",
    "permissions",
    "strictKnownMarketplaces",
}


def why_not_started(agent: Agent, managed: Managed) -> str | None:
    if not agent.boots_offline:
        return "no way is known to start it without an account"
    if managed.starts_programs:
        return f"{managed.starts_programs} would start programs"
    for source in managed.sources:
        if not source.readable:
            return f"{source.path} cannot be read, and could supply credentials, an address or hooks"
        if keys := sorted(source.values.keys() - _HARMLESS_MANAGED_KEYS):
            return (
                f"{source.path} sets {', '.join(keys)}, which could supply credentials, an address or hooks"
            )
    return None
