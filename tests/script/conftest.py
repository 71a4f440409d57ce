from functools import partial

import pytest

from tests.script.harness import Script
from tests.support.needs import TOOLS, need, need_program


@pytest.fixture
def make(tmp_path):
    need_program("jq")
    return partial(Script, tmp_path)


@pytest.fixture(params=["1.6", "1.8"])
def make_on_each_jq(request, tmp_path):
    jq = TOOLS / f"jq-{request.param}/bin/jq"
    need(jq.exists(), f"jq {request.param}")
    return partial(Script, tmp_path, jq=jq)
