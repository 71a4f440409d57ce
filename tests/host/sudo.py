"""The sudo rules of the `guarded` machine, whose login user is ann."""

from tests.support.results import write

PASSWORD = "p4ss 'w0rd$"
WANTS_PASSWORD = "ann ALL=(ALL) ALL"


def sudoers(machine, text):
    write(machine.path("/etc/sudoers.d/ann"), f"Defaults logfile=/sudo.log, loglinelen=0\n{text}\n", 0o440)
