import pytest

from tests.picker.terminal import Terminal


@pytest.fixture
def picker(home):
    """Starts ccsctl on a terminal and waits for its first screen."""
    terminals = []

    def start(*arguments, until="Enter open", **options):
        terminals.append(Terminal(home, *arguments, **options))
        terminals[-1].until(until)
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.close()
