"""The `demo` command."""

import click


@click.command()
def demo() -> int:
    """See fleet at work on throw-away hosts.

    It starts three SSH servers on this machine, with temporary homes, and deploys to them. Then it edits one
    by hand, finds the edit and repairs it. It installs nothing, and touches none of your files.
    """
    from fleet.demo.story import run_demo

    return run_demo()
