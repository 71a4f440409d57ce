import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fleet.host.items.json_text import InvalidJson, JsonText

KEY = "statusLine"
OURS = {"type": "command", "command": "~/.claude/statusline.sh"}

space = st.text(" \t\r\n", max_size=3)
strings = st.builds(json.dumps, st.text(max_size=6) | st.just('"statusLine": {'), ensure_ascii=st.booleans())
scalars = strings | st.sampled_from(["1.0", "12345678901234567890", "-0", "1E+2", "true", "null", "9" * 5000])


def padded(texts):
    return st.tuples(space, texts, space).map("".join)


def members(keys, values):
    return st.lists(st.tuples(padded(keys), padded(values)).map(":".join), max_size=4)


values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(padded(inner), max_size=3).map(lambda items: f"[{','.join(items)}]")
        | members(strings | st.just('"statusLine"'), inner).map(lambda items: f"{{{','.join(items)}}}")
    ),
    max_leaves=6,
)
other_members = members(strings, values)
start = st.tuples(st.sampled_from(["", "\ufeff"]), space).map("".join)


def read(text):
    return json.loads(text.removeprefix("\ufeff"), parse_int=str, parse_float=str)


def merged(text):
    file = JsonText(text)
    return file.with_member(KEY, file.spell(KEY, OURS))


@settings(max_examples=200)
@given(start, other_members, space, space)
def test_adding_the_member_is_one_insertion_and_removing_it_gives_back_every_byte(start, others, inside, end):
    text = f"{start}{{{','.join(others)}{inside}}}{end}"

    result = merged(text)

    assert read(result) == read(text) | {"statusLine": OURS}
    added = len(result) - len(text)
    assert any(result[:at] + result[at + added :] == text for at in range(len(text)))
    assert JsonText(result).without_member(KEY) == text


@settings(max_examples=200)
@given(
    start,
    other_members,
    other_members,
    st.sampled_from(['"statusLine"', '"status\\u004cine"']),
    space,
    values,
)
def test_replacing_the_member_changes_its_value_and_no_other_byte(start, before, after, key, gap, old):
    head = f"{start}{{{','.join([*before, f'{gap}{key}{gap}:{gap}'])}"
    tail = f"{gap}{','.join(['', *after])}}}"
    text = head + old + tail

    result = merged(text)

    assert result.startswith(head)
    assert result.endswith(tail)
    assert json.loads(result[len(head) : -len(tail)]) == OURS
    assert JsonText(result).with_member(KEY, JsonText(text).spelling_of(KEY)) == text
    assert read(JsonText(text).without_member(KEY)) == read(f"{{{','.join(before + after)}}}")


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*'{}[]:,"\\ \n1-', '"statusLine"', '"a":1', "NaN", "//", "\udcff", "\0"])))
def test_any_text_is_merged_rightly_or_refused(pieces):
    with suppress(InvalidJson):
        result = merged("{" + "".join(pieces) + "}")
        assert read(result)["statusLine"] == OURS


def test_of_two_members_the_one_that_the_client_reads_is_replaced():
    assert merged('{"statusLine":1,"statusLine":2}') == f'{{"statusLine":1,"statusLine":{json.dumps(OURS)}}}'


def test_the_member_is_laid_out_like_its_neighbours():
    assert merged('{\r\n\t"a": 1\r\n}') == (
        '{\r\n\t"a": 1,\r\n\t"statusLine": {\r\n\t\t"type": "command",\r\n'
        '\t\t"command": "~/.claude/statusline.sh"\r\n\t}\r\n}'
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n  "a": 1,\n}', "line 3, column 1: JSON allows no trailing comma"),
        ('{\n  // secret\n  "a": 1}', "line 2, column 3: JSON has no comments"),
        ('\ufeff{"NaN": NaN}', "line 1, column 9: JSON has no NaN or Infinity"),
        ("\n[]", "line 2, column 1: the top level must be an object"),
        ('{"a": "secret', "line 1, column 7: Unterminated string"),
        ("{}{}", "line 1, column 3: Extra data"),
        ("\udcff\udcfe{\0}\0", "line 1, column 1: it is not saved as UTF-8"),
        ('{"a":' + "[" * 100_000, "it is nested too deeply"),
    ],
    ids=range(8),
)
def test_invalid_json_is_refused_with_its_place_and_without_its_content(text, message):
    with pytest.raises(InvalidJson) as refusal:
        JsonText(text)
    assert str(refusal.value) == message
