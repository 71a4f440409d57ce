import json
import os
import re
import subprocess

import pyte
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fleet.importers.ccstatusline import from_ccstatusline
from fleet.importers.ccstatusline.widgets import LEFT_OUT, WIDGETS
from tests.importers.layouts import assert_is_safe_to_append, script_of, sketch, switched_on
from tests.inventory.reading import inventory, mistakes_of
from tests.script.harness import repository
from tests.support.needs import TOOLS, need, need_program

PROGRAM = TOOLS / "ccstatusline/node_modules/ccstatusline/dist/ccstatusline.js"
FLEX = "flex-separator"


def file_of(*lines, **members):
    """An item may be given as its type alone."""
    items = [
        [
            {"id": str(at), **({"type": each} if isinstance(each, str) else each)}
            for at, each in enumerate(line)
        ]
        for line in lines
    ]
    return json.dumps({"version": 4, "lines": items, **members})


def item(type, **members):
    return {"type": type, **members}


def raw(type, **members):
    return item(type, rawValue=True, **members)


def text(words, **members):
    return item("custom-text", customText=words, **members)


@pytest.mark.parametrize(
    ("lines", "members", "rows"),
    [
        ([["model"], [], ["git-branch"]], {}, "host Model: <model/30>\n⎇ <branch/96>"),
        ([["git-branch", "session-cost"]], {"minimalistMode": True}, "host <branch/96> <cost/70>"),
        ([["vim-mode", FLEX, "git-pr", FLEX, "git-sha"]], {}, "host <vim/70> <pr/30> > <commit/none>"),
        ([[item("git-branch", character="b")]], {"colorLevel": 1}, "host b <branch/magenta>"),
        ([[raw("current-working-dir", metadata={"segments": "1"})]], {"colorLevel": 0}, "host <folder/none>"),
        (
            [[raw("model", color="hex:FF8800"), raw("version", color="ansi256:9")]],
            {},
            "host <model/#ff8800> <version/9>",
        ),
        ([[raw("model", color="brightRed"), raw("model", dim=True)]], {}, "host <model/203> <model/dim>"),
        ([[raw("model")]], {"overrideForegroundColor": "red"}, "host <model/160>"),
        ([[raw("model", backgroundColor="bgBlue")]], {"powerline": {"enabled": True}}, "host <model/26>"),
        ([[raw("model")]], {"powerline": {"enabled": True, "theme": "nord"}}, "host model"),
        ([[text("["), raw("model"), text("]"), "separator", text("hi")]], {}, "host [<model/30>] <hi/188>"),
        (
            [[text("M", merge=True), raw("model"), text("x")]],
            {"defaultPadding": " "},
            "host M <model/30> <x/188>",
        ),
        (
            [[text("("), raw("context-length"), text("/"), "context-window", text(")")]],
            {},
            "host (<tokens/59>)",
        ),
        ([[raw("model"), text(" ("), "tokens-total", text(" tok)")]], {}, "host <model/30>"),
        (
            [[raw("model"), "separator", "tokens-total", text("tok")]],
            {"defaultPadding": " "},
            "host <model/30>",
        ),
        ([["tokens-total", text(" by: "), raw("model")]], {}, "host by: <model/30>"),
        (
            [[text("["), raw("model"), text("] at "), raw("version")]],
            {},
            "host [<model/30>] at <version/none>",
        ),
        ([[text("In", merge=True), "tokens-input", raw("model")]], {}, "host <model/30>"),
        (
            [["git-staged", "git-unstaged", "git-insertions", "git-deletions"]],
            {},
            "host <git_status/70> <git_diff/70>",
        ),
        ([[text("\x1b[32ma\x1b[0m\tb")]], {}, "host <a b/188>"),
        ([["reset-timer"], ["session-usage"]], {}, "host Session: <five_hour/111>"),
        ([[raw("claude-session-id", color=None)]], {}, "host <session_id/30>"),
    ],
)
def test_widgets_become_rows(lines, members, rows):
    imported = from_ccstatusline(file_of(*lines, **members))
    assert sketch(imported) == rows
    assert_is_safe_to_append(imported)


@pytest.mark.parametrize(
    ("between", "members", "separator"),
    [
        ([], {}, " "),
        (["separator"], {}, " | "),
        ([item("separator", character=",")], {}, ", "),
        (["separator", *[item("separator", character="·")] * 2], {}, "·"),
        ([], {"defaultSeparator": "·", "defaultPadding": " "}, " · "),
        ([item("separator", character="x")], {"defaultSeparator": "-", "version": None}, " - "),
        (["separator"], {"powerline": {"enabled": True}}, " "),
    ],
)
def test_the_commonest_separator_is_the_layouts(between, members, separator):
    imported = from_ccstatusline(file_of(["model", *between, "version"], **members))
    assert inventory(imported.toml).layouts["ccstatusline"].separator == separator


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ([item("context-percentage", metadata={"inverse": "true"})], {"show": "left", "bar": False}),
        ([item("context-percentage", metadata={"display": "slider"})], {"bar": True, "bar_chars": "▓░"}),
        (["context-bar"], {"bar": True, "bar_width": 16}),
        ([item("weekly-usage", metadata={"display": "progress"})], {"bar_width": 32, "countdown": False}),
        (
            [item("session-usage", metadata={"invert": "true", "cursor": "true"})],
            {"show": "left", "pace": True},
        ),
        (
            ["session-usage", item("reset-timer", metadata={"absolute": "true"})],
            {"countdown": True, "reset": "clock"},
        ),
        ([item("git-branch", maxWidth=9999)], {"max_width": 500}),
    ],
)
def test_a_widgets_settings_become_options(line, options):
    segment = inventory(from_ccstatusline(file_of(line)).toml).layouts["ccstatusline"].segments[1]
    assert options.items() <= segment.options.items()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ([item("current-working-dir", metadata={"segments": "2"})], 'segments = "2"'),
        ([item("current-working-dir", metadata={"fishStyle": "true"})], "fishStyle"),
        ([item("reset-timer", metadata={"absolute": "true", "timezone": "Asia/Tokyo"})], "Asia/Tokyo"),
        (["session-usage", item("reset-timer", metadata={"hour12": "true"})], "hour12"),
        (["session-usage", item("reset-timer", metadata={"display": "progress"})], "progress"),
        ([item("session-cost", metadata={"hide": "zero"})], "zero"),
        ([item("git-branch", metadata={"linkToRepo": "true"})], "linkToRepo"),
        ([item("git-branch", maxWidth=9999)], "maxWidth"),
        (["model", "separator", "tokens-total", text(" tok")], '" tok"'),
    ],
)
def test_what_is_not_translated_is_named(line, words):
    assert words in from_ccstatusline(file_of(line)).notes[-1]


def test_what_fleet_does_anyway_needs_no_note():
    metadata = {"hide": "no-git", "hideNoGit": "true", "linkToRepo": "false"}
    assert from_ccstatusline(file_of([item("git-branch", metadata=metadata)], flexMode="full")).notes == ()


def test_a_command_runs_only_once_it_is_switched_on_and_then_gets_the_payload(tmp_path):
    command = item("custom-command", commandPath="true\njq -r .version # \u202e", timeout=60_000)
    imported = from_ccstatusline(file_of([command]))
    assert script_of(imported, tmp_path)() == "web-01"
    assert script_of(imported, tmp_path, switched_on(imported))() == "web-01 2.1.358"


@pytest.mark.parametrize("type", [*WIDGETS, *LEFT_OUT, "from-the-future"])
def test_each_widget_is_mapped_or_named_as_left_out(type):
    members = {"customText": "a", "customSymbol": "b", "commandPath": "c", "metadata": {"url": "d"}}
    imported = from_ccstatusline(file_of(["model", "separator", item(type, **members)]))
    assert_is_safe_to_append(imported)
    is_named = any(f'left out "{type}"' in note for note in imported.notes)
    assert (len(imported.tables) > 2, is_named) == (type in WIDGETS, type not in WIDGETS)


def test_the_table_has_the_real_programs_widgets():
    need(PROGRAM.exists(), "ccstatusline")
    real = re.findall(r'type: "([\w-]+)", create: \(\) => new', PROGRAM.read_text())
    assert (len(real), sorted(real)) == (88, sorted([*WIDGETS, *LEFT_OUT]))


def coloured_words(output):
    """For each row, its words with their colours. ccstatusline has a decimal more, and no-break spaces."""
    screen = pyte.Screen(200, 3)
    pyte.Stream(screen).feed(output.replace("\n", "\r\n").replace("\u00a0", " "))
    return [
        [
            (re.sub(r"\.\d(?=[%k])", "", word[0]), word[0] != "|" and screen.buffer[y][word.start()].fg)
            for word in re.finditer(r"\S+", row)
        ]
        for y, row in enumerate(screen.display)
    ]


@pytest.mark.parametrize("version", [None, 4])
def test_the_import_draws_what_the_real_ccstatusline_draws(tmp_path, version):
    need(PROGRAM.exists(), "ccstatusline")
    bar = "separator"
    directory = item("current-working-dir", metadata={"abbreviateHome": "true"})
    left = raw("context-percentage", color="hex:102030", metadata={"inverse": "true"})
    file = file_of(
        ["model", bar, directory, bar, "git-branch", FLEX, "session-cost", bar, "version"],
        [
            text("used=", color="blue", merge=True),
            raw("context-percentage"),
            bar,
            left,
            bar,
            "thinking-effort",
            bar,
            text("(", color="brightBlack"),
            *(raw("context-length"), text("/"), raw("context-window"), text(")")),
        ],
        [
            "session-usage",
            bar,
            raw("weekly-usage", color="brightGreen"),
            bar,
            "output-style",
            bar,
            "claude-session-id",
        ],
        version=version,
    ).replace('"version": null, ', "")
    script = script_of(from_ccstatusline(file), tmp_path)
    repository(script.home / "api")
    (config := tmp_path / "settings.json").write_text(file)
    payload = script.payload()
    payload["context_window"]["used_percentage"] = 40
    payload["rate_limits"]["five_hour"]["used_percentage"] = 20
    payload["rate_limits"]["seven_day"]["used_percentage"] = 60
    real = subprocess.run(
        [need_program("node"), PROGRAM, "--config", config],
        input=json.dumps(payload),
        env=script.environment | {"CCSTATUSLINE_WIDTH": "150"},
        cwd=script.home / "api",
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    theirs = coloured_words("\n".join(real.stdout.split("\n")[:3]))  # after an upgrade it adds a message
    ours = coloured_words(script.raw(payload, COLUMNS=150).replace("60% left", "60%"))
    assert [word for word, _ in ours[0][:2]] == ["web-01", "|"]
    assert [ours[0][2:], *ours[1:]] == theirs


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ('{"lines": [],\n}', "line 2, column 1"),
        ('{"statusLine": {}}', "is not ccstatusline's settings"),
        ("[" * 100_000, "too deeply nested"),
        ('{"lines": [[{"type": "model"}, {"id": "1"}]]}', "lines[0][1].type: field required"),
        ('{"lines": [["model"]]}', "lines[0][0]: should be an object"),
        (file_of(["model"] * 201), "limit of 200 widgets"),
        (file_of(["skills"]), 'left out "skills"'),
    ],
    ids=lambda text: text[:30],
)
def test_another_file_gets_the_reason(file, words):
    assert words in mistakes_of(from_ccstatusline, file)[0]


WORDS = st.text(st.characters(), max_size=4) | st.sampled_from(["", " ", "\ud800", '"\n[x]', "x" * 600])
COLORS = WORDS | st.sampled_from(
    ["red", "bgBrightBlue", "ansi256:999", "hex:12345f", "gradient:abcdef-000000"]
)
NUMBERS = st.integers() | st.floats(allow_nan=False, allow_infinity=False)
METADATA = st.dictionaries(
    st.sampled_from(
        ["display", "inverse", "invert", "cursor", "absolute", "segments", "url", "text", "metric"]
    ),
    WORDS | st.sampled_from(["true", "1", "progress", "slider-only"]),
)
ITEMS = st.fixed_dictionaries(
    {
        "type": st.sampled_from(
            [*WIDGETS, "skills", *["separator", FLEX, "custom-text", "custom-command"] * 8]
        )
    },
    optional={
        "color": COLORS,
        "backgroundColor": COLORS,
        "metadata": METADATA,
        "maxWidth": NUMBERS,
        "timeout": NUMBERS,
    }
    | dict.fromkeys(["character", "customText", "customSymbol", "commandPath"], WORDS)
    | dict.fromkeys(["rawValue", "merge", "dim"], st.booleans() | st.none()),
)
FILES = st.fixed_dictionaries(
    {"lines": st.lists(st.lists(ITEMS, max_size=6), min_size=1, max_size=3)},
    optional={"defaultSeparator": WORDS, "defaultPadding": WORDS, "colorLevel": st.integers(0, 3)}
    | {"powerline": st.fixed_dictionaries({"enabled": st.booleans(), "theme": WORDS})},
)


@settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 150)))
@given(FILES)
def test_any_settings_with_a_widget_that_fleet_has_give_tables_that_load(document):
    document["lines"][0].append(item("model"))
    assert_is_safe_to_append(from_ccstatusline(json.dumps(document)))


def outcome(document):
    imported = from_ccstatusline(json.dumps(document))
    return imported.toml, imported.notes


KEYS = "segments fishStyle timezone hour12 locale compact hours weekday format nerdFont fromTheFuture".split()  # noqa: SIM905
SETTINGS = [{"metadata": {key: "true"}} for key in [*KEYS, "invert", "inverse", "cursor", "absolute"]]
SETTINGS += [{"metadata": {"display": each}} for each in ("progress", "slider", "slider-only")]
SETTINGS += [{"maxWidth": 7}, {"character": "§"}, {"dim": "parens"}, {"bold": True}, {"fromTheFuture": 1}]
PLAIN_ITEMS = st.sampled_from([*WIDGETS, "skills", "separator"]).map(
    lambda type: item(
        type,
        customText="a",
        customSymbol="b",
        commandPath="c",
        metadata={"url": "d"} if type == "link" else {},
    )
)


@settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 300)))
@given(st.lists(PLAIN_ITEMS, max_size=4), PLAIN_ITEMS, st.sampled_from(SETTINGS))
def test_each_setting_of_a_widget_changes_its_segment_or_a_note(others, widget, setting):
    assume(widget["type"] in WIDGETS)
    changed = widget | setting | {"metadata": widget["metadata"] | setting.get("metadata", {})}
    assert outcome({"lines": [[*others, widget]]}) != outcome({"lines": [[*others, changed]]})


NEIGHBOURS = st.sampled_from(
    ["model", "context-length", "context-window", "tokens-total", "session-usage", "reset-timer", "separator"]
)


@settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 200)))
@given(
    st.lists(st.tuples(st.sampled_from(["{}", "({}", "{})"]) | NEIGHBOURS, st.booleans()), max_size=8),
    st.sampled_from([{}, {"defaultPadding": " "}, {"defaultSeparator": "|"}]),
)
def test_each_text_is_shown_or_named_and_brackets_stay_in_pairs(pieces, members):
    line = [
        text(piece.format(f"word{at}"), merge=merge) if "{}" in piece else item(piece, merge=merge)
        for at, (piece, merge) in enumerate(pieces)
    ]
    imported = from_ccstatusline(file_of(["version"], line, **members))
    written, drawn, notes = (
        "".join(each.get("customText", "") for each in line),
        sketch(imported),
        str(imported.notes),
    )
    assert [word for word in re.findall(r"word\d", written) if (word in drawn) == (word in notes)] == []
    if re.fullmatch(r"(\(\))*", re.sub("[^()]", "", written)):
        assert drawn.count("(") == drawn.count(")")
