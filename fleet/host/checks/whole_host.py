"""The checks that hold in every directory of a host. A deploy ends with them, and verify runs them too."""

from collections.abc import Iterator

from fleet.host.checks.check import Check, Subject
from fleet.host.checks.client import check_segments
from fleet.host.checks.confirm import check_confirm
from fleet.host.checks.doctor import check_settings
from fleet.host.checks.environment import (
    ask_about_bash_env,
    ask_about_path,
    ask_about_prefix,
    check_config_dir,
    check_switches,
)
from fleet.host.checks.frame import check_frame
from fleet.host.checks.overrides import check_hooks, check_managed
from fleet.host.checks.own_files import check_programs_on_path
from fleet.host.checks.plugin import check_plugin
from fleet.host.checks.wrapped import ask_about_wrapped


def check_whole_host(subject: Subject) -> Iterator[Check]:
    sources, has_bash = subject.in_order(), "bash" in subject.facts.machine.programs
    yield from check_programs_on_path(subject.facts.machine)
    yield from check_managed(subject)
    yield from check_hooks(subject, sources)
    yield from check_switches(subject)
    yield from check_config_dir(subject)
    yield from ask_about_path(subject, sources)
    yield from ask_about_prefix(subject, sources, may_run=has_bash)
    yield from ask_about_bash_env(subject, sources, may_run=has_bash)
    yield from check_settings(subject)
    yield from check_confirm(subject)
    yield from check_plugin(subject)
    yield from check_frame(subject)
    yield from ask_about_wrapped(subject)
    yield from check_segments(subject)
