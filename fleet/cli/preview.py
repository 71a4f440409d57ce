"""The `preview` command."""

import shutil
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, get_args

import click

from fleet.cli.options import FILE, inventory_option, output_options, targets_argument
from fleet.errors import InputError, Mistake
from fleet.inventory.model import Style


@click.command()
@targets_argument
@inventory_option
@click.option("--layout", "layouts", multiple=True, metavar="NAME", help="Try this layout, or '*' for all.")
@click.option(
    "--row", "rows", multiple=True, metavar="SEGMENTS", help='Try this row, such as "host dir cost > clock".'
)
@click.option("--theme", "themes", multiple=True, metavar="NAME", help="Try this theme, or '*' for all.")
@click.option("--style", "styles", multiple=True, type=click.Choice(get_args(Style)), help="Try this style.")
@click.option(
    "--width",
    "widths",
    multiple=True,
    type=click.IntRange(10, 1000),
    metavar="COLUMNS",
    help="Draw for a terminal of this width.",
)
@click.option(
    "--payload",
    "payload_path",
    type=FILE,
    metavar="FILE",
    help="Show the session that `fleet capture` saved.",
)
@click.option("--svg", "svg_path", type=FILE, metavar="FILE", help="Also save the lines as a picture.")
@output_options
def preview(
    targets: tuple[str, ...],
    exclude: tuple[str, ...],
    inventory_path: Path | None,
    widths: tuple[int, ...],
    payload_path: Path | None,
    svg_path: Path | None,
    as_json: bool,
    verbose: bool,
    quiet: bool,
    **to_try: Any,
) -> int:
    """Show how the status lines will look, without connecting.

    With no hosts yet, it shows the inventory's layouts and themes, or else the bundled ones. Repeat --layout,
    --theme, --style or --width to compare several. Each --row adds a row, and `fleet segments` lists what a
    row can hold. A segment that runs a command of yours is not run here, and shows as <name>.
    """
    # Not at the top: --help has no use for pydantic, jinja2 and rich.
    from fleet.inventory.load import load, load_or_bundled
    from fleet.inventory.select import select
    from fleet.preview.payloads import read_payload
    from fleet.preview.scenarios import WORKING
    from fleet.preview.scenes import Variations, gallery_scenes, host_scenes, payload_scenes
    from fleet.preview.stage import Preview, open_stage
    from fleet.report.previews import show_previews, show_previews_json
    from fleet.report.svg import picture

    inventory = load(inventory_path) if targets or exclude else load_or_bundled(inventory_path)
    variations = Variations(**to_try)
    if not (inventory.hosts or targets or exclude):
        scenes = gallery_scenes(inventory, variations)
    elif payload_path and not variations:
        scenes = payload_scenes(select(inventory, targets, exclude))
    else:
        scenes = host_scenes(inventory, select(inventory, targets, exclude), variations)
    session = read_payload(payload_path) if payload_path else WORKING
    columns = widths or [shutil.get_terminal_size().columns]
    with open_stage() as stage, closing(stage.run(scenes, columns, session)) as running:
        previews: Iterator[Preview] = running
        if svg_path or quiet:  # every script must have run, though nothing prints it yet
            finished = list(running)
            previews = iter(finished)
        if svg_path:
            _save(svg_path, picture(finished))
        if as_json:
            show_previews_json(previews)
        elif not quiet:
            show_previews(previews, verbose=verbose)
    return 0


def _save(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        mistake = Mistake(str(path), f"cannot be written: {error.strerror}", "give --svg another path")
        raise InputError(mistake) from None
