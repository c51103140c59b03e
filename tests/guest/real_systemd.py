"""The life of the service under a real systemd, in one boot.

    python -m tests.guest.real_systemd LAB

LAB is a guest that tests/support/guest_lab.py has built.
"""

import sys
from pathlib import Path

from tests.support.guest_lab import USER, Guest

PRELUDE = """set -euxo pipefail
pid() { ccsctl start --json | grep -o '"pid":[0-9]*' | cut -d: -f2; }
service_pid() { systemctl --user show -p MainPID --value ccsd.service; }
drop_ins=~/.config/systemd/user/ccsd.service.d
"""
STEPS = [
    (
        "outside a login, install says how to get a manager",
        "root",
        f"""setpriv --reuid {USER} --regid {USER} --init-groups --reset-env \
            ~{USER}/venv/bin/ccsctl install --dry-run | grep 'loginctl enable-linger'""",
    ),
    (
        "install finds the manager without XDG_RUNTIME_DIR, and a crash is restarted",
        USER,
        """env -u XDG_RUNTIME_DIR -u DBUS_SESSION_BUS_ADDRESS ccsctl install | grep 'Service *done'
        first=$(pid); test "$first" = "$(service_pid)"
        kill -KILL "$first"
        for _ in $(seq 60); do [[ $(service_pid) = @(0|$first) ]] || break; sleep 1; done
        test "$(pid)" = "$(service_pid)"
        ccsctl doctor | grep 'ok *service'""",
    ),
    (
        "after a start that times out, the daemon starts on demand",
        USER,
        """ccsctl stop; mkdir -p $drop_ins
        printf '[Service]\nExecStartPre=/bin/sleep 600\nTimeoutStartSec=65\n' >$drop_ins/slow.conf
        systemctl --user daemon-reload
        test "$(pid)" != "$(service_pid)" && ccsctl list""",
    ),
    (
        "uninstall leaves only the user's drop-in, and names it",
        USER,
        """ccsctl uninstall | grep "$drop_ins has your changes"
        test "$(ls ~/.config/systemd/user)" = ccsd.service.d
        test "$(pgrep -c -f -- '-m ccsd')" = 0; rm -r $drop_ins""",
    ),
]


def main(lab):
    guest = Guest(Path(lab))
    try:
        assert guest.wait(lambda line: None) is not None, "the guest did not boot"
        for name, user, script in STEPS:
            lines = []
            if guest.run(PRELUDE + script, user, lines.append) != 0:
                return "\n".join([f"FAILED: {name}", *lines])
            print(f"ok: {name}", flush=True)
        guest.shut_down()
        return None
    finally:
        guest.cut()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
