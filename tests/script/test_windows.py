"""What Git Bash on Windows would give the script. No Windows is run."""

import json
import shutil

import pytest

from tests.script.harness import plain, stand_in
from tests.support.results import write


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        (r"C:\Users\ana\app", "APP ~/app app app"),
        ("c:/Users/ana/app/web", "APP ~/app/web web web"),
        ("Z:\\100%s\\new", "/z/100%s/new new new"),
        (r"\\srv\share\app", "//srv/share/app app app"),
        ("/srv/a\\b", "/srv/a\\b a\\b a\\b"),
    ],
)
def test_a_windows_path_is_read_as_git_bash_spells_it(make, path, shown):
    script = make('projects."~/app".badge = "APP"', rows=["dir folder project"])
    payload = {"workspace": {"current_dir": path, "project_dir": path}}
    assert script(payload, HOME="/c/Users/ana") == f"web-01 {shown}"


@pytest.mark.root
def test_the_directory_of_a_windows_path_is_entered(make, lab):
    machine = lab.machine("web")
    write(machine.path("/c/Users/ana/app/.git/HEAD"), "ref: refs/heads/main\n")
    write(machine.path("/line.sh"), make(rows=["branch"]).text)
    done = machine.as_root("bash /line.sh", input=json.dumps({"cwd": r"C:\Users\ana\app"}))
    assert plain(done.stdout) == "web-01 main\n"


def test_a_jq_that_ends_lines_with_crlf_draws_the_same(make):
    rows = ["dir model context account compactions none"]
    script = make('[segments.none]\ncommand = "jq -n null"', rows=rows).stretch_time_limits()
    write(script.home / ".claude.json", '{"oauthAccount": {"emailAddress": "ana@example.com"}}')
    transcript = write(script.home / "transcript", '{"subtype": "compact_boundary"}\n')
    payload = script.payload(transcript_path=str(transcript))
    expected = script.raw(payload)
    stand_in(script, "jq", rf"""{shutil.which("jq")} "$@" | sed -z 's/\n/\r\n/g'""")
    assert " ana " in plain(expected)
    assert script.raw(payload) == expected
