"""Which lines of known_hosts speak of a host, with the real ssh-keygen as the judge."""

import itertools
import re
import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from fleet.ssh.known_hosts import hashed, lines_for
from tests.support.needs import need_program

KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIJdD7y3aLq454yWBdwLWbieU1ebz9/cu7/QEXn9OIeZJ"
NAMES = ["a", "ab", "b.a", "[a]:22", "[ab]:2222"]

pieces = st.sampled_from([*NAMES, *"A*?![],.|#", "*", ","])
patterns = st.lists(pieces, min_size=1, max_size=5).map("".join)
hashes = st.builds(lambda name, harm: harm(hashed(name)), st.sampled_from(NAMES), st.sampled_from(
    [str, str, lambda text: text[:-1], lambda text: text + ",a", lambda text: text.replace("|1|", "|2|")]
))  # fmt: skip
openings = st.sampled_from(
    ["", "", "", " \t", "#", "@revoked ", "@cert-authority  ", "@other ", "@revoked @revoked "]
)
lines = st.tuples(openings, patterns | hashes, st.sampled_from([f" {KEY}", f"\t{KEY} a\r"])).map("".join)
numbers = itertools.count()


@settings(max_examples=150)
@given(st.lists(lines, min_size=20, max_size=40), st.sampled_from(NAMES))
def test_the_same_lines_are_found(tmp_path, lines, name):
    file = tmp_path / str(next(numbers))
    file.write_bytes("\n".join(lines).encode())

    said = subprocess.run(
        [need_program("ssh-keygen"), "-F", name, "-f", file], capture_output=True, text=True
    )

    expected = [
        int(number) for number in re.findall(r"^# Host .* found: line (\d+)", said.stdout, re.MULTILINE)
    ]
    assert [number for number, _ in lines_for(name, file)] == expected


def test_a_line_that_was_added_is_found(tmp_path):
    file = tmp_path / "known_hosts"
    file.write_text(f"a {KEY}\n")
    assert lines_for("b", file) == []

    file.write_text(f"a {KEY}\nb {KEY}\n")

    assert lines_for("b", file) == [(2, f"b {KEY}")]
