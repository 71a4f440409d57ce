"""Users' own templates."""

import shutil

import pytest

from fleet.catalogue import SEGMENTS
from fleet.errors import InputError
from fleet.rendering.script import render
from tests.script.harness import plain, repository


def override(folder, name, content):
    path = folder / "templates" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def test_a_template_overrides_one_segment(make, tmp_path):
    content = b'\xef\xbb\xbf{% set reads = {"id": ".model.id | strings"} %}\r\n'
    content += b"segment_model() { text=${#id}:$id; }\r\n"
    override(tmp_path, "segments/model.sh.j2", content)
    assert make()() == "web-01 ~/api 15:claude-opus-5-6"


def test_a_template_may_replace_the_whole_script(make, tmp_path):
    override(tmp_path, "statusline.sh.j2", b"echo {{ host.label | text }} mine\n")
    assert make(hostname="other")() == "web-01 mine"


@pytest.mark.parametrize(
    ("content", "place", "cause"),
    [
        (b"\n{% if %}", ":2", "Expected an expression"),
        (b"\n\n{{ host.lable }}", ":3", "lable"),
        (b"{{ 1 / 0 }}", ":1", "division by zero"),
        (b'{% include "gone" %}', ":1", "no template named gone"),
        (b"caf\xe9", "", "UTF-8"),
    ],
)
def test_a_broken_template_is_named_with_its_line(make, tmp_path, content, place, cause):
    path = override(tmp_path, "segments/model.sh.j2", content)
    with pytest.raises(InputError) as raised:
        make()
    (mistake,) = raised.value.mistakes
    assert mistake.place == f"{path}{place}"
    assert cause in mistake.message


def test_an_override_that_comes_changes_or_goes_is_seen_at_the_next_render(make, tmp_path):
    (tmp_path / "templates").mkdir()
    script = make(rows=["context"])
    for name in ("segments/context.sh.j2", "parts/gauge.sh.j2"):
        for words in ("# one", "# two"):
            path = override(tmp_path, name, words.encode())
            assert words in render(script.spec)
        path.unlink()
        assert render(script.spec) == script.text
    override(tmp_path, "segments/contxt.sh.j2", b"")
    with pytest.raises(InputError):
        render(script.spec)


def test_a_second_instance_uses_the_override_too(make, tmp_path):
    override(tmp_path, "segments/model.sh.j2", b"segment_model() { text={{ options.max_width }}; }")
    assert make('[segments.a]\nuse = "model"\nmax_width = 7', rows=["a model"])() == "web-01 7 0"


@pytest.mark.parametrize("style", ["plain", "powerline"])
def test_a_copy_of_any_released_template_still_draws_the_line(make, tmp_path, released, style):
    old = released.parents[2] / "source/templates"
    moving = ("clock", "load", "memory", "disk")
    names = [name for name in SEGMENTS if name not in moving and (old / f"segments/{name}.sh.j2").exists()]
    toml = f'style = "{style}"\nbadge = "A"\n[segments]\nx.command = "echo hi"\ncontext.bar = true'

    def line():
        script = make(toml, rows=[" ".join(names), "x > model"]).stretch_time_limits()
        return script.raw(COLUMNS=500)

    (repository(tmp_path / "home/api") / "new").touch()
    expected = line()
    assert "?1" in expected
    for group in ["segments/*", "statusline.sh.j2", *(f"parts/{each.name}" for each in old.glob("parts/*"))]:
        for path in old.glob(group):
            override(tmp_path, path.relative_to(old), path.read_bytes())
        compared = plain if group == "parts/powerline.sh.j2" else str  # a copy keeps its release's colours
        assert compared(line()) == compared(expected), group
        shutil.rmtree(tmp_path / "templates")


@pytest.mark.parametrize("fault", ["text=$((08))", "exit 3", "text=${nothing?}"])
@pytest.mark.parametrize(
    ("broken", "rows", "shown"),
    [
        ("cost", ["cost"], "web-01 PROD"),
        ("cost", ["model", "cost"], "web-01 PROD Opus"),
        ("host", ["host"], "web-01"),
    ],
)
def test_when_drawing_fails_the_host_is_still_named_once(make, tmp_path, fault, broken, rows, shown):
    override(tmp_path, f"segments/{broken}.sh.j2", f"segment_{broken}() {{\n{fault}\n}}".encode())
    with make('badge = "PROD"', rows=rows).start() as process:
        out, _ = process.communicate(b'{"model": {"display_name": "Opus"}}')
    assert (process.returncode, plain(out.decode())) == (0, f"{shown}\n")


@pytest.mark.parametrize(
    "name", ["statusline.sh.j2", "parts/looks.sh.j2", "parts/payload.sh.j2", "parts/wrap.sh.j2"]
)
def test_with_wrap_a_copy_from_0_3_0_still_works_and_an_older_one_is_refused(make, tmp_path, release, name):
    def line_with_copy_from(version):
        override(tmp_path, name, (release(version).parents[2] / "source/templates" / name).read_bytes())
        return make('wrap.command = "echo mine"\nremind = true')()

    assert line_with_copy_from("0.3.0") == "web-01 mine"
    with pytest.raises(InputError, match="is too old for wrap"):
        line_with_copy_from("0.2.0")
