"""The example, the TOML in the docs and the JSON Schema stay true to the code."""

import json
import re
import textwrap
import tomllib

import pytest
from jsonschema import Draft7Validator

from fleet.inventory.reading.tables import HostTable
from fleet.inventory.schema import schema_text
from tests.inventory.reading import inventory, mistakes
from tests.support.needs import REPOSITORY

SCHEMA = (REPOSITORY / "docs/inventory.schema.json").read_text(encoding="utf-8")
VALIDATOR = Draft7Validator(json.loads(SCHEMA))


def examples():
    yield pytest.param((REPOSITORY / "inventory.example.toml").read_text(encoding="utf-8"), id="example")
    for page in [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]:
        blocks = re.findall(r"(?ms)^ *```toml\n(.*?)^ *```", page.read_text(encoding="utf-8"))
        for number, block in enumerate(blocks, start=1):
            yield pytest.param(textwrap.dedent(block), id=f"{page.name}-{number}")


@pytest.mark.parametrize("text", list(examples()))
def test_every_example_loads_and_fits_the_schema(text):
    if "hosts" not in tomllib.loads(text):
        text += "\n[hosts.web-01]\n"
    assert inventory(text).hosts
    VALIDATOR.validate(tomllib.loads(text))


@pytest.mark.parametrize("keys", ['command = "cat REVISION"', 'use = "branch"', 'color = "red"'])
def test_a_name_that_a_built_in_yields_may_be_defined_or_tuned(keys):
    text = f"[segments.commit]\n{keys}"
    assert inventory(text)
    VALIDATOR.validate(tomllib.loads(text))


def test_the_schema_is_current():
    assert schema_text() == SCHEMA, "run: python -m fleet.inventory.schema > docs/inventory.schema.json"
    Draft7Validator.check_schema(json.loads(SCHEMA))


@pytest.mark.parametrize(
    "text",
    [
        "[host.a]",
        "[hosts.web.example.com]",
        "hosts.a.port = 0",
        'hosts.a.color = "gren"',
        'hosts.a.config_dir.cloude = "/x"',
        'hosts.a.projects."/x".port = 1',
        "[layouts.a]",
        'segments.host.text = "a"',
        'segments.a = {text = "a", command = "b"}',
        'segments.a = {use = "dir", bar = true}',
        'segments.a.use = "host"',
        'segments.context.bar_chars = "#"',
        'themes.a.host = "red"',
    ],
)
def test_the_schema_refuses_what_fleet_refuses(text):
    assert mistakes(text)
    assert not VALIDATOR.is_valid(tomllib.loads(text))


def test_the_reference_has_every_key():
    page = (REPOSITORY / "docs/inventory.md").read_text(encoding="utf-8")
    documented = re.findall(r"`(\w+)", " ".join(re.findall(r"(?m)^\| (`.*?) \|", page)))
    assert set(HostTable.model_fields) <= set(documented)
