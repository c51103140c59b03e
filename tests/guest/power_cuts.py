"""Cuts the power of a real guest while sessions are written, copied and archived.

    python -m tests.guest.power_cuts LAB [CUTS]

LAB is a guest that tests/support/guest_lab.py has built. Nothing syncs a transcript, as Claude
Code does not. The guest reports each finished copy or move, and after the next boot every record
that those had taken must still be there.
"""

import json
import random
import sys
import threading
from pathlib import Path

from tests.support.guest_lab import Guest

INSIDE = Path(__file__).with_name("inside.py").read_text()


def script(round, taken):
    # Every other round has its store on a second disk, where a move is a copy.
    store = "export CCSD_HOME=/mnt/other/store" if round % 2 else ""
    return f"""{store}
python=$HOME/venv/bin/python PATH=$HOME/venv/bin:$PATH HOME=$HOME/home{round % 2}
mkdir -p $HOME; $python - '{json.dumps(taken)}' <<'END'\n{INSIDE}\nEND"""


def run_round(lab, round, taken, delay):
    """Returns what was lost from the round before on the same disk. Adds to `taken`."""
    guest, lost = Guest(lab), []

    def on_line(line):
        word, _, rest = line.partition(" ")
        if word == "TAKEN":
            taken.update(json.loads(rest))
        elif word == "CUT":
            threading.Timer(delay, guest.cut).start()
        else:
            lost.append(line)

    try:
        assert guest.wait(lambda line: None) is not None, "the guest did not boot"
        earlier = dict(taken)
        taken.clear()
        assert guest.run(script(round, earlier), on_line=on_line) is None, lost
    finally:
        guest.cut()
    return lost


def main(lab, cuts=20):
    chance, taken, losses = random.Random(7), [{}, {}], 0
    for round in range(int(cuts) + 2):  # the last two only check
        checked = sum(taken[round % 2].values())
        delay = chance.choice([0, chance.uniform(0, 4)])
        lost = run_round(Path(lab), round, taken[round % 2], delay)
        print(f"boot {round}: checked {checked} records, {len(lost)} losses", *lost, flush=True)
        losses += len(lost)
    return bool(losses)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
