"""Clients write and exit, users archive and restore, the daemon crashes: no byte may be lost."""

from contextlib import suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    rule,
    run_state_machine_as_test,
)

from ccsd.errors import CcsdError
from ccsd.protocol.changes import Archive, Restore
from ccsd.protocol.sessions import GetInfo
from tests.support.home import Home, wait_for
from tests.support.transcripts import line

SESSIONS = st.integers(0, 2)


class Model(RuleBasedStateMachine):
    def __init__(self, zygote):
        super().__init__()
        self.zygote, self.home = zygote, Home()
        self.sessions = [self.home.session().turn().with_every_kind_of_file() for _ in range(3)]
        self.expected = [session.files() for session in self.sessions]
        self.clients = {}
        zygote.start(self.home)

    def teardown(self):
        try:
            for number in list(self.clients):
                self.exit(number, killed=False)
            self.home.ask(Restore(everything=True))
            assert [session.files() for session in self.sessions] == self.expected
        finally:
            self.home.kill()
            self.home.close()

    @rule(number=SESSIONS, words=st.text(max_size=20))
    def write(self, number, words):
        session = self.sessions[number]
        if number not in self.clients:
            self.home.ask(Restore([session.id]))
            self.clients[number] = self.home.hold(session)
        record = line(session.record("user", message={"role": "user", "content": words}))
        session.write(record)
        self.expected[number][str(session.path.relative_to(self.home.claude))] += record

    @rule(number=SESSIONS, killed=st.booleans())
    def exit(self, number, killed):
        if client := self.clients.pop(number, None):
            if not killed:
                self.home.registry_entry(client).unlink()
            client.kill()
            client.wait()

    @rule(number=SESSIONS)
    def archive(self, number):
        (change,) = self.home.ask(Archive([self.sessions[number].id], force=True))
        assert change.state == ("pending" if number in self.clients else "archived")

    @rule(number=SESSIONS)
    def restore(self, number):
        (change,) = self.home.ask(Restore([self.sessions[number].id]))
        assert change.state == "active"

    @rule(number=SESSIONS, step=st.integers(0, 30), archiving=st.booleans())
    def crash(self, number, step, archiving):
        self.home.kill()
        self.zygote.start(self.home, kill_at=step)
        id = self.sessions[number].id
        with suppress(CcsdError):
            self.home.ask(Archive([id], force=True) if archiving else Restore([id]))
        self.home.kill()
        self.zygote.start(self.home)

    @invariant()
    def each_session_is_whole_in_one_place(self):
        for number, session in enumerate(self.sessions):
            self.home.ask(GetInfo(session.id))
            if number in self.clients:
                assert session.files() == self.expected[number]
            else:
                # A pending session may be on its way at this very moment.
                wait_for(lambda number=number: self._is_in_one_place(number), timeout=5)

    def _is_in_one_place(self, number):
        session, files = self.sessions[number], self.expected[number]
        with suppress(FileNotFoundError):
            places = session.files(), session.files(self.home.data / "archive")
            return places in ((files, {}), ({}, files))
        return False


def test_no_mix_of_writes_moves_and_crashes_loses_a_byte(zygote):
    run_state_machine_as_test(
        lambda: Model(zygote), settings=settings(max_examples=15, stateful_step_count=20)
    )
