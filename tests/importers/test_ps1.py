import getpass
import os
import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fleet.errors import InputError
from fleet.importers.ps1 import from_ps1
from tests.importers.layouts import assert_is_safe_to_append, script_of, sketch, switched_on
from tests.inventory.reading import mistakes_of
from tests.script.harness import plain, repository
from tests.support.needs import need, need_program


@pytest.mark.parametrize(
    ("prompt", "rows"),
    [
        (r"\u@\h:\w\$ ", "host user dir"),
        (r"[\u@\H \W]# ", "host [<user> <folder>]"),
        (r"(\h) \w > ", "host dir"),
        (r"\u at \h in \w", "host user in <dir>"),
        (r"$USER@${HOSTNAME%%.*} ${PWD##*/} $", "host user folder"),
        (r"$(whoami)@`hostname -s`:$(pwd)", "host user dir"),
        ("%n@%m %~ %# ", "host user dir"),
        ("%M:%1~ %% ", "host folder"),
        ("%c %/ ", "host folder dir"),
        (r"\h", "host"),
        (r"\u\n\w\n\$ ", "host user\ndir"),
        (r"\342\224\214\342\224\200[\u]\n\342\224\224\342\224\200> ", "host [<user>]"),
        (r"\[\e]0;\u: \w\a\]\W", "host folder"),
        (r"\w$(__git_ps1)", "host dir (<branch>)"),
        (r'[\w$(__git_ps1 " {%s}")]\$', "host [<dir>] {<branch>}"),
        (r"\w $(git branch 2>/dev/null | sed -n 's/* \(.*\)/[\1]/p')", "host dir [<branch>]"),
        ("%~ $(git_prompt_info)", "host dir git:(<branch>)"),
        ("%~${vcs_info_msg_0_}", "host dir (<branch>)"),
        (r"\w $(git rev-parse --short HEAD)", "host dir commit"),
        (r"\[\033[01;32m\]\u \[\e[94m\]\w\[\e[m\] \W", "host <user/green> <dir/bright_blue> folder"),
        (r"\e[38;5;208m\u \e[1;38;2;1;2;255m\w", "host <user/208> <dir/#0102ff>"),
        (
            r"\e[38:2::255:128:0m\u \e[38:2:1:2:3;4:3m\w \e[38:5:208m\W",
            "host <user/#ff8000> <dir/#010203> <folder/208>",
        ),
        (r"[PROD] \h\nat work\n\w", "host <[PROD]>\n<at work>\ndir"),
        (r"\e[30;43m \w \e[0m", "host <dir/yellow>"),
        (r"\[$(tput setaf 1)\]\u \[$(tput setaf 33)\]\w", "host <user/red> <dir/33>"),
        ("%F{cyan}%n%f %~ %F{#f80}%c", "host <user/cyan> dir <folder/#ff8800>"),
        ("%{$fg_bold[red]%}%n%{$reset_color%} %~ ${FG[111]}%c", "host <user/red> dir <folder/111>"),
        ("%(?.%F{green}ok .%F{red}%? )%~ %(!.#.$)", "host <dir/green>"),
        ("%(!.%F{red}.%(4~|%F{cyan}|%F{blue}))%n", "host <user/blue>"),
        (r"\u @ $site in \w> ", "host user in <dir>"),
        (r"(\t)-($(tab_no)/\!)", "host (<clock>)"),
        (r"[\u \j] (\!/\t) | $x | \w on $y", "host [<user>] (<clock>) | <dir>"),
        (r"\u㉿\h $a/\j \w", "host user dir"),
        (
            r"\001$C\002[\u$R@\001$C\002\h$R in $C\w$R]\e[${bold}32m\W",
            "host [<user> in <dir>] <folder/green>",
        ),
        (r"${debian_chroot:+($debian_chroot)}${VIRTUAL_ENV:+(env) }\w [$?]", "host dir"),
    ],
)
def test_a_prompt_becomes_rows(prompt, rows):
    imported = from_ps1(prompt, is_prompt=True)
    assert sketch(imported) == rows
    assert_is_safe_to_append(imported)


@pytest.mark.parametrize(
    ("prompt", "format"),
    [
        (r"\t", "%H:%M:%S"),
        (r"\T", "%I:%M:%S"),
        (r"\A", "%H:%M"),
        (r"\@", "%I:%M %p"),
        (r"\d", "%a %b %d"),
        (r"\D{%d.%m %M}", "%d.%m %M"),
        ("%*", "%H:%M:%S"),
        ("%T", "%H:%M"),
        ("%D{%L:%M}", "%l:%M"),
        ("%D{%M:%S.%.}", "%M:%S"),
        ("$(date '+%S.%3N %%N')", "%S %%N"),
        ("$(date '+%m/%d')", "%m/%d"),
    ],
)
def test_a_time_keeps_its_format(prompt, format):
    assert from_ps1(prompt, is_prompt=True).tables["segments", "ps1_clock"]["format"] == format


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("file", "rows"),
    [
        ("PS1='\\u'\n# PS1='\\t'\nexport PS1=\"\\w\" # it's this one", "host dir"),
        ("PS1='\\u'\nPS1+=' \\w'\nPS1=\"$PS1\"\\\n' \\W'", "host user dir folder"),
        ("red='\\e[31m' off=$(tput sgr0)\nPS1=\"${red}\\u$off \\w\"", "host <user/red> dir"),
        ("PS1='$c\\u'\nc=$'\\e[36m'", "host <user/cyan>"),
        ("if x; then PS1='\\e[32m\\u'; else PS1='\\w'; fi", "host <user/green>"),
        ("PS1='\\e[32m\\u'\nif x; then y; fi\nPS1='\\w'", "host dir"),
        ("if x; then b=$(git branch); else b=; fi\nPS1=$b", "host branch"),
        (
            "PS1='\\u'\nif x; then PS1+=' \\t'; elif y; then PS1+=' \\W'; else PS1+=' \\w'; fi",
            "host user dir",
        ),
        ("PS1='\\u'\nx &&\n{ PS1+=' \\t'; } || { PS1+=' \\w'; }\nPS1+=' \\W'", "host user dir folder"),
        ("PS1='\\u'\nif x; then y && (z)\nPS1+=' \\t'; else if y; then PS1+=' \\w'; fi; fi", "host user dir"),
        ("if x; then c='\\e[38;5;208m'; else c='\\e[31m'; fi\nPS1=$c'\\w'", "host <dir/208>"),
        ("if x; then PS1='\\e[31m\\w'; else PS1=$(tput setaf 208)'\\w'; fi", "host <dir/208>"),
        ("prompt='%n'\nprompt+=' %~'", "host user dir"),
        ("PS1='\\u'\nprompt='\\w'", "host user"),
        ("case $a in\n a) PS1='\\u';;\n *) PS1='\\w';;\nesac", "host user"),
        ("[ \"$PS1\" = x ] && PS1='\\u'\necho PS1=no", "host user"),
        ("cat <<'END'\ndon't\nPS1='\\t'\nEND\nx=$((1<<2)) y=(a 'b')\nPS1=\\\\w", "host dir"),
        ("set_it() { local c='\\e[35m'; PS1=\"$c\\w\"; }\nPROMPT_COMMAND=set_it", "host <dir/magenta>"),
        ("""PROMPT_COMMAND='__git_ps1 "\\u:\\w" "\\\\\\$ "'""", "host user dir (<branch>)"),
        ("PS1=$(printf '%b%s' '\\e[33m' '\\w')", "host <dir/yellow>"),
        (
            "parse_git_branch() {\n git branch | sed 's/* \\(.*\\)/ (\\1)/'\n}\nPS1='$(parse_git_branch)'",
            "host (<branch>)",
        ),
        ("PROMPT='%n\n%~ %# '\nRPS1='[%T]'", "host user\ndir > [<clock>]"),
        ("zstyle ':vcs_info:*' formats '%F{2}on %b'\nRPROMPT=\\$vcs_info_msg_0_", "host > on <branch/green>"),
        ("PROMPT='$(git_prompt_info)'\nZSH_THEME_GIT_PROMPT_CLEAN=' ok'", "host git:(<branch>)"),
    ],
)
def test_a_file_is_read_from_top_to_bottom(file, rows, newline):
    assert sketch(from_ps1(file.replace("\n", newline))) == rows


def test_debians_own_bashrc_gives_its_coloured_prompt():
    path = Path("/etc/skel/.bashrc")
    need(path.exists() and "debian_chroot" in path.read_text(), "Debian's /etc/skel/.bashrc")
    imported = from_ps1(path.read_text())
    assert sketch(imported) == "host <user/green> <dir/blue>"
    assert imported.notes[1:] == ("left out the chroot mark", "left out the window title", "left out bold")


@pytest.mark.parametrize(
    ("shell", "prompt", "draw"),
    [
        ("bash", r"\[\e[32m\][\u] in \w (\W) \D{%Y}\[\e[0m\]", 'echo "${1@P}"'),
        ("zsh", "%F{green}[%n]%f in %~ (%1~) %D{%Y}", 'print -rP -- "$1"'),
    ],
)
def test_the_import_draws_what_the_real_shell_draws(tmp_path, shell, prompt, draw):
    script = script_of(from_ps1(prompt), tmp_path)
    command = [need_program(shell), "-fc", draw, shell, prompt]
    done = subprocess.run(
        command, cwd=script.home / "api", env=script.environment, capture_output=True, text=True
    )
    assert script() == "web-01 " + plain(done.stdout).strip().replace("\1", "").replace("\2", "")


def test_a_command_is_never_run_until_its_comment_is_removed(tmp_path):
    mark = tmp_path / "ran"
    imported = from_ps1(f'x=$(touch {mark})\nPS1="\\w [$(touch {mark}\necho hi)]$(_mine) \\j"')
    repository(tmp_path / "home/api")
    assert (script_of(imported, tmp_path)(), mark.exists()) == ("web-01 ~/api", False)
    assert [
        words in note for words, note in zip(("_mine", "jobs", "touch"), imported.notes, strict=True)
    ] == [True] * 3
    assert script_of(imported, tmp_path, switched_on(imported))() == "web-01 ~/api [hi]"


@pytest.mark.parametrize(
    ("file", "words"),
    [
        (
            'eval "$(starship init bash)"',
            'made by starship, which fleet does not run; the nearest preset is layout = "st',
        ),
        ('ZSH_THEME="powerlevel10k/powerlevel10k"', "powerlevel10k"),
        ('ZSH_THEME="bira"\nsource $ZSH/oh-my-zsh.sh', "the theme bira"),
        ("PS1='> '", 'layout = "minimal"'),
        ("PS1='$a$b$a'", "not known here: $a, $b;"),
        ("PS1='$(build_prompt)'", "build_prompt"),
        ('PS1="(x) $PS1"', "set in another file"),
        ("alias d='date +%m'", "sets neither PS1 nor PROMPT"),
        ("", "sets neither PS1 nor PROMPT"),
        ("\nPS1='\\w", "line 2 has a quote"),
        ("PS1='$(\\w'", "not closed"),
        ("a=x\n" + "a=$a$a\n" * 99 + "PS1=$a", "past the limit"),
        ("".join(f"a{n}='$a{n + 1}$a{n + 1}'\n" for n in range(15)) + "PS1=$a0", "past the limit"),
        ("PS1=" + '"$(echo ' * 3000 + ')"' * 3000, "past the limit"),
    ],
    ids=lambda text: text[:30],
)
def test_what_cannot_be_translated_gets_the_reason(file, words):
    assert words in mistakes_of(from_ps1, file)[0]


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("PS1='\\u'\nif x; then PS1+=' \\t'\nelse PS1+=' \\w'; fi", "the other arms set: line 2"),
        ("if x\nthen a='\\t'\nelse a='\\u'; fi\nb=$a\nPS1='$b'", "the other arms set: line 2"),
        ("PROMPT_DIRTRIM=2\nPS1='\\w'", "PROMPT_DIRTRIM"),
        ("PS1='$(prompt_git \" on \")'", 'prompt_git \\" on \\"'),
        ("PS1='$(pwd | tail -c 9)'", "tail -c 9"),
        ("PS1='$(git branch | wc -l)'", "wc -l"),
        ("PS1='\\w $(hostname -I)'", 'command = "hostname -I"'),
        ("export GIT_PS1_SHOWDIRTYSTATE=1\nPS1='$(__git_ps1)'", "GIT_PS1_SHOWDIRTYSTATE: see git_status"),
        ("PS1='\\w $((1+2))'", 'left out the arithmetic "$((1+2))"'),
        ("PS1='[\\w$(__git_ps1)]'", "moved branch out of its bracket"),
        ("PS1='\\w \\w'", "a second dir"),
        ("PS1='\\w\\n⚡ '", "⚡"),
        ("PS1='\\e[4m\\w'", "underlining"),
        ("PS1='\\e[44m\\w'", "backgrounds"),
        ("PS1='\\w" + "x" * 600 + "'", "to 512 characters"),
        ("PROMPT='%~ %(1V.%1v.)'", "%1v"),
        ("PROMPT='%F{mauve}%~'", "mauve"),
        ("PROMPT='%D{%S.%.}'", "fractions of a second"),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_not_translated_is_named(file, words):
    (note,) = from_ps1(file).notes
    assert words in note


# What each piece of a prompt is called in a note, if not as it is written.
BASH_PIECES = dict.fromkeys(r"\u \w \W \D{%Y} $USER ${USER^^} \s \v $((1+2)) ${nope:-} alpha β2 \n".split())  # noqa: SIM905
BASH_PIECES |= {r"\j": "jobs", "$?": "exit status", "$$": "$$", r"\[\e[38:5:208m\]": None}
ZSH_PIECES = dict.fromkeys("%n %~ %1~ %2~ %-1~ %2c %D{%Y} %1v %L $((1+2)) alpha β2 %F{red}".split())  # noqa: SIM905
ZSH_PIECES |= {
    "\n": None,
    "%j": "jobs",
    "%(1V.%1v.)": "%1v",
    "%(9~.deep.flat)": "deep",
    "%4<..<%~%<<": "%4<..<",
}
SHELLS = {
    "bash": (r"\h", BASH_PIECES, 'echo "${1@P}"'),
    "zsh": ("%m", ZSH_PIECES, 'setopt prompt_subst; psvar=(first); print -rP -- "$1"'),
}


@pytest.mark.parametrize("shell", SHELLS)
@settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 25)))
@given(data=st.data())
def test_the_real_shell_draws_nothing_else_but_what_a_note_names(tmp_path_factory, shell, data):
    host, names, draw = SHELLS[shell]
    pieces = data.draw(st.lists(st.sampled_from(list(names)), min_size=2, max_size=7, unique=True))
    imported = from_ps1(" ".join([host, *pieces]), is_prompt=True)
    script = script_of(imported, tmp_path_factory.mktemp("prompt"))
    (directory := script.home / "api/src/web").mkdir(parents=True)
    environment = script.environment | {"USER": getpass.getuser(), "LC_ALL": "C.UTF-8"}

    def words_of(piece):
        command = [need_program(shell), "-fc", draw, shell, piece]
        drawn = subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True).stdout
        return set(re.sub(r"\x1b\[[0-9:;]*m|[\1\2]", "", drawn).split())

    notes = "\n".join(imported.notes)
    unnamed = [piece for piece in pieces if (names[piece] or piece) not in notes]
    ours = set(script(script.payload(directory)).split()) - {"web-01"}
    assert words_of(" ".join(unnamed)) <= ours
    assert ours == words_of(" ".join(pieces)) or imported.notes


def test_a_program_that_replaces_the_files_prompt_is_named():
    assert "starship" in from_ps1("PS1='\\w'\neval \"$(starship init bash)\"").notes[0]
    assert "starship" in mistakes_of(lambda: from_ps1('eval "$(starship init bash)"', is_prompt=True))[0]


PIECES = r"""
    PS1= PS1+= PROMPT= RPROMPT= PROMPT_COMMAND= a= $a ${a:- ${a:+ $PS1 ' " ` $' $( ${ ( ) { } [ ] \ \u \h \w
    \n \t \D{ \e[ \e]0; \a 31m 38;5; 38;2; 999 ; ;; \0 \377 \x \ud800 \UFFFFFFFF % %n %m %~ %F{ %( ?. !. .
    %D{ red << <<E # > @ if fi case esac function { zstyle formats __git_ps1 git_prompt_info
    $vcs_info_msg_0_ $fg[ tput setaf printf %s echo date + uptime
""".split()  # noqa: SIM905
FRAGMENTS = st.lists(st.sampled_from([*PIECES, " ", " ", "\n", "\0"]) | st.text(max_size=2), max_size=25).map(
    "".join
)


@settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 300)))
@given(st.sampled_from(["{}", "PS1='\\w {}'", 'PROMPT="%~ {}"']), FRAGMENTS, st.booleans())
def test_any_text_gives_tables_that_load_unless_it_has_a_reason_not_to(frame, text, is_prompt):
    try:
        imported = from_ps1(frame.format(text), is_prompt=is_prompt)
    except InputError:
        # The directory in these prompts is lost only to a quote, a bracket, or the other shell's escapes.
        assert frame == "{}" or re.search(r"""['"`]|\$[({]|\\$|(?s:%.*%|\\.*\\)""", text)
    else:
        assert_is_safe_to_append(imported)
