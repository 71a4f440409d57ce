from functools import partial

import pytest

pytest.register_assert_rewrite("tests.script.harness")

from tests.script.harness import Script  # noqa: E402
from tests.support.needs import TOOLS, need, need_program  # noqa: E402


@pytest.fixture
def make(tmp_path):
    need_program("jq")
    return partial(Script, tmp_path)


@pytest.fixture(params=["1.6", "1.8"])
def make_on_each_jq(request, tmp_path):
    jq = TOOLS / f"jq-{request.param}/bin/jq"
    need(jq.exists(), f"jq {request.param}")
    return partial(Script, tmp_path, jq=jq)
