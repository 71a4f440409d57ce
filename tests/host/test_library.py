"""What a host is sent of templates/remote."""

import re

from fleet.host.remote.library import definitions_for
from tests.support.needs import REPOSITORY

FILES = [
    path for path in (REPOSITORY / "templates/remote").glob("*sh") if not path.read_text().startswith("#!")
]


def test_the_files_hold_nothing_but_functions_so_nothing_is_left_behind():
    for path in FILES:
        outside = re.sub(r"(?ms)^\w+\(\) \{\n.*?^\}[^\n]*", "", path.read_text())
        assert [line for line in outside.splitlines() if line and not line.startswith("#")] == [], path


def test_a_function_comes_with_those_that_it_calls_and_no_others():
    names = definitions_for(["ask_doctor"])

    assert {"ask_doctor", "in_bash", "flush", "run_doctor"} <= names.keys()
    assert "run_limited()" in names["run_doctor"]
    assert not {"begin_transaction", "boot_client"} & names.keys()
