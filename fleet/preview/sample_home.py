"""A throw-away home, with the repository and the transcript of a scenario."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from fleet.preview.scenarios import Scenario, Tree

# With a fixed author and date, the commit's hash is always the same.
_GIT_VARIABLES = {"GIT_CONFIG_NOSYSTEM": "1"} | {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in {"NAME": "fleet", "EMAIL": "fleet@example.com", "DATE": "1700000000 +0000"}.items()
}
_COMPACTION = '{"type":"system","subtype":"compact_boundary"}\n'


@dataclass(frozen=True)
class SampleHome:
    path: Path

    @property
    def repository(self) -> Path:
        return self.path / "api"

    @property
    def transcript(self) -> Path:
        return self.path / "transcript.jsonl"

    @property
    def variables(self) -> dict[str, str]:
        """They put every directory, even a project's that is not on this machine, in the repository."""
        tree = self.repository
        return {"HOME": str(self.path), "GIT_DIR": str(tree / ".git"), "GIT_WORK_TREE": str(tree)}

    def furnish(self, scenario: Scenario) -> None:
        for folder in ("objects", "refs"):
            (self.repository / ".git" / folder).mkdir(parents=True)
        (self.repository / ".git/HEAD").write_text("ref: refs/heads/main\n")
        self.transcript.write_text(_COMPACTION * scenario.compactions)
        # Without git the branch still shows, since the script reads it from HEAD.
        if shutil.which("git"):
            self._fill_repository(scenario.tree)

    def _fill_repository(self, tree: Tree) -> None:
        self._write({"app": range(40), "routes": range(40), "models": range(40)})
        self._git("add", ".")
        self._git("commit", "--message", "Start")
        if tree == "clean":
            return
        self._write({"app": range(3, 52)})
        if tree == "dirty":
            self._git("branch", "upstream")
            self._git("branch", "--set-upstream-to", "upstream")
            self._git("commit", "--all", "--message", "Go on")
            self._write({"app": range(30, 190)})
            self._git("add", ".")
            self._write({"routes": range(25, 90), "models": range(9, 70), "notes": range(1)})

    def _write(self, files: dict[str, range]) -> None:
        for name, lines in files.items():
            (self.repository / name).write_text("".join(f"{line}\n" for line in lines))

    def _git(self, *arguments: str) -> None:
        environment = {"PATH": os.environ.get("PATH", os.defpath)} | self.variables | _GIT_VARIABLES
        # A git that fails here only hides the segments that need it, as it would on a host.
        subprocess.run(
            ["git", "-c", "maintenance.auto=false", *arguments],
            cwd=self.repository,
            env=environment,
            capture_output=True,
        )
