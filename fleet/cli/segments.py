"""The `segments` command."""

from pathlib import Path

import click

from fleet.cli.options import inventory_option, output_options


@click.command()
@inventory_option
@output_options
def segments(inventory_path: Path | None, as_json: bool, verbose: bool, quiet: bool) -> None:
    """List the segments that a status line can show, with examples.

    Those that your inventory defines come last. With -v, it lists each segment's options. Try some with
    `fleet preview --row "host dir cost > clock"`.
    """
    from fleet.inventory.load import load_or_bundled
    from fleet.report.segments import show_segments, show_segments_json

    inventory = load_or_bundled(inventory_path)
    if as_json:
        show_segments_json(inventory)
    elif not quiet:
        show_segments(inventory, verbose=verbose)
