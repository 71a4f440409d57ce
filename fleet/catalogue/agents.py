"""What differs between Claude Code and Verboo Code."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Agent:
    name: str  # in the inventory, and the name of its program
    title: str
    config_variable: str
    folder: str  # holds its settings, in the home and in a project
    managed_dirs: tuple[str, ...]
    status_line_keys: tuple[str, ...]
    trust_file: str
    trust_file_in_home: bool  # beside the folder, not in it, unless the config directory was moved
    repositories_inherit_trust_until: str | None  # the release that stopped it; None if they still do
    columns_since: str | None  # the first release that sets COLUMNS; None if none does
    missing_fields: tuple[str, ...]  # parts of the payload that it never sends
    shares_release_numbers: bool  # whether the catalogue's "since" releases apply to it
    boots_offline: bool  # whether a way to start it with no account and no request is known
    asks_for_trust: bool
    has_safe_mode: bool
    judges_settings_since: str | None  # the oldest release whose `doctor` is known to need no terminal
    reads_checkout_settings_since: str | None  # settings.local.json at the top of a git checkout
    asks_by_rule: bool  # whether it is known to obey `permissions.ask`
    plugins_since: str | None  # with modules, from its `skills` folder; None if it takes no plugin of fleet's
    themes_since: str | None  # custom ones, chosen in its settings

    def sends(self, path: str) -> bool:
        return not any(f"{path}.".startswith(f"{missing}.") for missing in self.missing_fields)

    def trust_file_for(self, directory: str, *, moved: bool) -> str:
        """`moved` says that its variable names the config directory."""
        in_home = self.trust_file_in_home and not moved and directory == f"~/{self.folder}"
        return f"{'~' if in_home else directory}/{self.trust_file}"


CLAUDE = Agent(
    name="claude",
    title="Claude Code",
    config_variable="CLAUDE_CONFIG_DIR",
    folder=".claude",
    managed_dirs=("/etc/claude-code", "/Library/Application Support/ClaudeCode"),
    status_line_keys=("type", "command", "padding", "refreshInterval", "hideVimModeIndicator"),
    trust_file=".claude.json",
    trust_file_in_home=True,
    repositories_inherit_trust_until="2.1.232",
    columns_since="2.1.153",
    missing_fields=(),
    shares_release_numbers=True,
    boots_offline=True,
    asks_for_trust=True,
    has_safe_mode=True,
    judges_settings_since="2.1.358",
    reads_checkout_settings_since="2.1.211",
    asks_by_rule=True,
    plugins_since="2.1.287",
    themes_since="2.1.119",
)

VERBOO = Agent(
    name="verboo",
    title="Verboo Code",
    config_variable="VERBOO_CONFIG_DIR",
    folder=".verboo",
    managed_dirs=("/etc/verboo-code", "/Library/Application Support/VerbooCode"),
    status_line_keys=("type", "command", "padding"),
    trust_file=".config.json",
    trust_file_in_home=False,
    repositories_inherit_trust_until=None,
    columns_since=None,
    missing_fields=(
        "effort",
        "thinking",
        "fast_mode",
        "pr",
        "prompt_cache",
        "workspace.repo",
        "workspace.git_worktree",
    ),
    shares_release_numbers=False,
    boots_offline=False,
    asks_for_trust=False,
    has_safe_mode=False,
    judges_settings_since=None,
    reads_checkout_settings_since=None,
    asks_by_rule=False,
    plugins_since=None,
    themes_since=None,
)

AGENTS = {agent.name: agent for agent in (CLAUDE, VERBOO)}
