"""Three machines at random. A version of a conversation is the tuple of its prompts."""

import os
import random
import shutil
from contextlib import suppress
from itertools import count

import pytest

from ccsd.errors import CcsdError
from ccsd.protocol.changes import Delete
from tests.support.machines import carry_on, history, prompts, rows, sync

# At the call that $HOME/fault counts down to, the daemon is killed. An upload is first made to
# look cut short: one of its files has arrived in part.
KILLING = """
if [ -e "$HOME/fault" ]; then
    left=$(cat "$HOME/fault"); echo $((left - 1)) > "$HOME/fault"
    if [ "$left" = 0 ]; then
        rm "$HOME/fault"
        case "$*" in *work\\ ccsdbackup:)
            work=$(find "$HOME" -path '*/sync/work'); cp -r "$work" "$HOME/cut"
            truncate -s 100 "$(find "$HOME/cut" -type f | head -1)"
            "$RCLONE" -q copy "$HOME/cut" ccsdbackup:; rm -r "$HOME/cut";;
        *) "$RCLONE" "$@";;
        esac
        kill -9 $PPID; exit 1
    fi
fi
"""


def _is_within(version, versions):
    return any(other[: len(version)] == version for other in versions)


class World:
    def __init__(self, machines, seed):
        self.machines, self.random, self.words = machines, random.Random(seed), count()
        self.homes = [self.new_machine() for _ in range(3)]
        self.synced, self.deleted, self.deleted_everywhere = set(), set(), set()
        self.deleted_on = {}

    def new_machine(self):
        return self.machines.add("machine", script=KILLING)

    def pick(self, home, is_remote):
        found = [row for row in rows(home).values() if (row.state == "remote") == is_remote]
        found.sort(key=lambda row: prompts(row.path))
        return self.random.choice(found) if found else None

    def begin(self, home):
        home.session().turn(f"word{next(self.words)}").subagent()

    def write(self, home, is_remote=False):
        if row := self.pick(home, is_remote):
            try:
                carry_on(home, row.id).turn(f"word{next(self.words)}")
            except CcsdError as error:
                assert error.code == "not_found"  # it has just learnt of a deletion

    def hand_over(self, home):
        self.sync(self.random.choice(self.homes))
        self.sync(home)
        self.write(home, is_remote=True)

    def delete(self, home):
        if row := self.pick(home, is_remote=False):
            version = tuple(prompts(row.path))
            if home.ask(Delete([row.id], force=True)).sessions[0].outcome == "deleted":
                self.deleted.add(version)
                self.deleted_on.setdefault(home, set()).add(version)

    def sync(self, home):
        sync(home)
        self.synced |= {tuple(prompts(path)) for path in home.claude.glob("projects/*/*.jsonl")}
        self.deleted_everywhere |= self.deleted_on.pop(home, set())
        self.check(home)

    def kill(self, home):
        self.begin(home)
        (home.path / "fault").write_text(str(self.random.randrange(1, 4)))
        with suppress(CcsdError):
            sync(home)
        (home.path / "fault").unlink(missing_ok=True)
        home.kill()

    def lose_disk(self, home):
        home.kill()
        shutil.rmtree(home.path)
        self.homes[self.homes.index(home)] = self.new_machine()

    def check(self, home):
        listed = {tuple(prompts(row.path)): row.state for row in rows(home).values()}
        lost = [v for v in self.synced if not _is_within(v, (*self.deleted, *listed))]
        remote = [version for version, state in listed.items() if state == "remote"]
        assert lost == []
        assert [v for v in remote if _is_within(v, self.deleted_everywhere)] == []


@pytest.mark.parametrize("seed", range(int(os.environ.get("CCSD_TEST_SYNC_SEEDS", 1))))
def test_no_synced_turn_is_lost_and_no_deleted_one_returns(machines, seed):
    world = World(machines, seed)
    steps = [world.write] * 8 + [world.hand_over] * 7 + [world.sync] * 4 + [world.delete] * 4
    steps += [world.begin] * 2 + [world.kill] * 4 + [world.lose_disk]
    world.random.shuffle(steps)
    for step in [world.begin] * 3 + steps:
        step(world.random.choice(world.homes))
    for home in (*world.homes, last := world.new_machine()):
        world.sync(home)
    shown = history(last)
    assert world.deleted_everywhere and len(shown) > 3
    assert not any(_is_within(version, shown[n + 1 :]) for n, version in enumerate(shown))
