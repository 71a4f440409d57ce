import os
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fleet.host.remote.dialogue import Call, Dialogue, to_bytes
from fleet.inventory.model import Endpoint
from fleet.ssh.connector import Connector
from fleet.ssh.deadline import Deadline
from fleet.ssh.options import ConnectOptions
from fleet.ssh.shell import Unreachable


@pytest.fixture
def dialogue():
    with Connector(ConnectOptions()) as connector, Deadline(300) as deadline:
        yield Dialogue(connector.open(Endpoint("here", transport="local"), deadline))


@settings(max_examples=150)
@given(st.binary().map(lambda data: data.replace(b"\0", b"")) | st.text("'\"\\$`\n%s(); ").map(str.encode))
def test_any_bytes_go_through_a_real_shell_and_come_back_as_they_were(dialogue, data):
    answer = dialogue.ask_one(Call("say", "data", data.decode(errors="surrogateescape")))
    assert to_bytes(answer["data"]) == data


def test_a_transaction_stops_at_its_first_failure_and_a_look_goes_on(dialogue):
    calls = [Call("true"), Call("false"), Call("say", "late")]

    stopped, whole = dialogue.ask(calls, stop_at_failure=True), dialogue.ask(calls)

    assert [stopped[call].succeeded for call in calls] == [True, False, False]
    assert [whole[call].succeeded for call in calls] == [True, False, True]


def test_calls_in_the_meantime_run_beside_the_others_and_outlast_their_failure(dialogue, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")  # either end waits for the other
    calls = [Call("say_output", "read", "cat", str(pipe)), Call("false"), Call("say", "late")]
    meanwhile = [Call("write_file", str(pipe), "hello"), Call("false"), Call("say", "last", "word")]

    reply = dialogue.ask(calls, stop_at_failure=True, meanwhile=meanwhile)

    assert [answer.succeeded for answer in reply.values()] == [True, False, False, True, False, True]
    assert (reply[calls[0]]["read"], reply[meanwhile[2]]["last"]) == ("hello", "word")


@pytest.mark.parametrize("folder", ["", "missing"])
def test_calls_in_the_meantime_leave_no_file_and_need_none(dialogue, tmp_path, folder):
    dialogue.ask_one(Call("export", f"TMPDIR={tmp_path / folder}"))

    reply = dialogue.ask([Call("say", "word", "one")], meanwhile=[Call("say", "word", "two")])

    assert [answer["word"] for answer in reply.values()] == ["one", "two"]
    assert not any(tmp_path.iterdir())


def test_a_call_that_reads_stdin_cannot_swallow_the_next_request(dialogue):
    assert dialogue.ask_one(Call("cat")).succeeded
    assert dialogue.ask_one(Call("say", "next", "one"))["next"] == "one"


def test_a_shell_that_exits_with_0_before_the_end_marker_has_not_succeeded(dialogue):
    with pytest.raises(Unreachable):
        dialogue.ask_one(Call("exit", 0))


class Babbler:
    """A shell that says given pieces, with the true marker in place of each M."""

    route, logged_in = "a test", True

    def __init__(self, pieces):
        self.pieces, self.marker, self.said = iter([b"fleet-shell-ready\n", *pieces]), b"", b""

    def send(self, data):
        if found := re.search(rb"marker=(fleet\w{32})", data):
            self.marker = found[1]

    def receive(self):
        for piece in self.pieces:
            self.said += piece
            return piece.replace(b"M", self.marker)
        raise Unreachable("the end")


fragments = st.sampled_from(
    [b"\nM call\n", b"\nM succeeded\n", b"\nM end\n", b"\nM", b" end", b"\n", b"\xff"]
)


@settings(max_examples=500)
@given(st.lists(fragments | st.binary(max_size=5)))
def test_whatever_a_host_says_only_the_end_marker_completes_a_reply(pieces):
    shell, calls, reply = Babbler(pieces), [Call("one"), Call("two")], None

    with suppress(Unreachable):
        reply = Dialogue(shell).ask(calls)

    assert (reply is not None) == (b"\nM end\n" in b"".join(pieces))
    assert reply is None or list(reply) == calls
