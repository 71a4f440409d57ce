"""The `demo` command."""

import click


@click.command()
def demo() -> int:
    """See fleet at work on throw-away hosts.

    Starts three SSH hosts on loopback with temporary homes, and runs deploy, verify, a hand edit, diff and a
    repairing deploy on them. It touches nothing else and installs nothing.
    """
    from fleet.demo.story import run_demo

    return run_demo()
