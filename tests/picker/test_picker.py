import re
import shutil
import signal
import time
from contextlib import suppress

import psutil
import pytest
from rich.cells import cell_len

from ccsctl.daemon_process import is_locked
from tests.support.home import wait_for
from tests.support.transcripts import DAY, HOUR

MODES = "#{alternate_on} #{mouse_any_flag} #{cursor_flag} #{wrap_flag}"


@pytest.fixture
def sessions(home):
    """Three in this project, the newest first, and one elsewhere."""
    made = [
        home.session(began=hours * HOUR).turn(f"about {name}", f"{name} is done").name(name)
        for hours, name in ((2, "alpha"), (4, "beta"), (6, "gamma"))
    ]
    return [*made, home.session(home.path / "shop", began=3 * DAY).turn().name("delta")]


def titles(screen):
    return re.findall(r"(?m)^[❯ ][* ] (alpha|beta|gamma|delta|fresh) .*\d[mhd]$", screen)


def test_it_lists_this_project_and_all_with_one_key(picker, sessions):
    terminal = picker()
    screen = terminal.until("● alpha is done")
    assert titles(screen) == ["alpha", "beta", "gamma"]
    assert re.search(r"❯  alpha +app +main +1h", screen)
    assert titles(terminal.keys("Tab").until("All projects"))[-1] == "delta"
    terminal.keys("Down").until("❯  beta(?s:.*)● beta is done")


def test_it_shows_all_projects_where_there_are_no_sessions(picker, home, sessions):
    assert "No sessions in this project" in picker(cwd=home.path).until("All projects  4")
    assert titles(picker("-p", home.path / "shop").until("delta")) == ["delta"]


def test_a_pipe_gets_a_list(home, sessions):
    assert sessions[0].id[:8] in home.run().stdout


def test_it_follows_the_daemon_and_the_cursor_keeps_its_session(picker, home):
    terminal = picker()
    terminal.until("No sessions yet")
    terminal.keys("Enter", "a", "r", "e", "Down")
    first = home.session().turn().name("alpha")
    terminal.until("❯  alpha")
    home.session(began=HOUR).turn().name("fresh")
    assert "❯  alpha" in terminal.until("fresh")
    home.hold(first)
    first.turn("one more thing")
    terminal.until(r"❯\* alpha(?s:.*)> one more thing")


@pytest.mark.parametrize("key", ["a", "C-a"])
def test_archiving_leaves_the_row_in_place_and_undoes(picker, home, sessions, key):
    terminal = picker()
    terminal.keys("h", "Down", key)
    screen = terminal.until(r"archived hidden(?s:.*)❯  beta +\[A\](?s:.*)Press again to undo")
    assert titles(screen) == ["alpha", "beta", "gamma"] and not sessions[1].path.exists()
    terminal.keys(key).until("Restored", absent=r"\[A\]")
    assert sessions[1].path.exists()
    terminal.keys(key, "h", "h").until("2 sessions", absent="beta")


def test_marks(picker, home, sessions):
    home.run("status", "--wait")
    home.stop()
    sessions[2].path.unlink()
    home.hold(sessions[0])
    terminal = picker()
    terminal.keys("a").until(r"❯\* alpha +\[P\](?s:.*)gamma +expired(?s:.*)once it closes")
    terminal.keys("Enter").until("already open in process(?s:.*)ended with 0")


def test_pinned_sessions_come_first_and_waiting_ones_are_marked(picker, home, sessions):
    home.run("pin", sessions[2].id)
    home.hold(sessions[0], status="waiting")
    home.hold(sessions[1], status="busy")
    picker().until(r"gamma +pinned(?s:.*)\* alpha +waiting(?s:.*)\* beta +busy")


def test_a_key_pins_and_the_cursor_goes_with_its_session(picker, home, sessions):
    terminal = picker()
    screen = terminal.keys("End", "p").until(r"❯  gamma +pinned(?s:.*)alpha")
    assert titles(screen) == ["gamma", "alpha", "beta"]
    terminal.keys("p").until("alpha(?s:.*)❯  gamma(?s:.*)Unpinned", absent=" pinned")


def test_several_are_selected_and_archived_at_once(picker, home, sessions):
    home.hold(sessions[0])
    terminal = picker()
    terminal.keys("x", "x", "x").until(r"3 selected(?s:.*)\*✓alpha(?s:.*)✓beta(?s:.*)✓gamma")
    terminal.keys("a").until("2 sessions archived, 1 session to be archived", absent="✓")
    assert [home.state(each) for each in sessions] == ["pending", "archived", "archived", "active"]
    terminal.keys("Up", "x", "x", "a").until("2 sessions restored", absent=r"\[A\]")
    terminal.keys("x").until("1 selected")
    terminal.keys("Escape").until("Enter open", absent="selected")


def test_sessions_of_one_name_show_their_ids(picker, home, sessions):
    twin = home.session().turn().name("beta")
    screen = picker().until(f"beta {twin.id[:8]} (?s:.*)beta {sessions[1].id[:8]} ")
    assert re.search("gamma +app", screen)


def test_a_refusal_is_shown(picker, home, sessions):
    shutil.rmtree(home.claude / "sessions")
    picker().keys("a").until("Left as it is")
    assert sessions[0].path.exists()


def test_search_shows_snippets_and_scrolls_to_the_highlighted_match(picker, home, sessions):
    filler = "\n".join(f"filler {number}" for number in range(60))
    sessions[1].turn("go on", f"{filler}\nthe quarantine 快取失效 holds\n{filler}")
    for _ in range(50):
        sessions[1].turn()
    home.run("status", "--wait")
    terminal = picker()
    # Typed in one burst, and made of letters that are keys in the list.
    screen = terminal.keys("/quaran").until(r"(?m)1 found(?s:.*)^   the quarantine")
    assert re.search("❯  beta.*\n +claude: .*quarantine", screen)
    assert len(re.findall(r"48;5;221m(?:\x1b\[[\d;]*m)*quaran", terminal.screen(colours=True))) == 2
    terminal.keys("C-u", "快取").until("/ 快取(?s:.*)claude: .*快取失效")
    terminal.keys("C-u", "quarantnie holds narwhal")
    terminal.until("quarantine instead of quarantnie(?s:.*)❯  beta.*\n.*lacks: narwhal")
    terminal.keys("C-u", "gam").until("❯  gamma.*\n +(title|you): .*gamma")
    terminal.keys("C-u", "delta").until("Nothing matches in this project")
    terminal.keys("Tab").until("❯  delta")
    terminal.keys("Escape").until("Esc clear")
    terminal.keys("Escape").until("4 sessions")
    assert home.ids("list", "--all", "--state", "archived") == []


def test_enter_ahead_of_the_results_opens_the_result_on_a_clean_terminal(picker, home, sessions):
    calls = home.stand_in("claude")
    home.run("status", "--wait")
    terminal = picker()
    terminal.keys("/gamma", "Enter").until("ended with 0", absent="Enter open")
    assert calls() == [{"args": ["--resume", sessions[2].id], "cwd": str(home.project)}]
    assert terminal.tmux("display", "-p", MODES).split() == ["0", "0", "1", "1"]


def test_rename(picker, home, sessions):
    terminal = picker()
    terminal.keys("r").until("Name: alpha")
    terminal.keys("x", "Escape").until("/ Search titles")
    terminal.keys("Down", "r", "C-u", "qa [b]新", "Enter").until(r"❯  qa \[b\]新")
    assert [row["name"] for row in home.json("list")] == ["alpha", "qa [b]新", "gamma"]


def test_an_export_is_finished_and_named_even_after_quitting(picker, home, sessions):
    terminal = picker()
    terminal.keys("e").until("m Markdown")
    terminal.keys("m", "q").until("Exported to ~/session-shares/(?s:.*)ended with 0")
    (path,) = (home.path / "session-shares").glob("*.md")
    assert "alpha is done" in path.read_text()


def test_a_long_notice_is_shown_whole(picker, home):
    home.session().name("a title that is long enough to need a third line").turn()
    terminal = picker(size=(60, 24))
    terminal.keys("e", "m").until(r"Exported to(?s:.*)redactions\)")
    terminal.keys("Down").until(r"─{50}\n Enter open", absent="Exported")


def test_help_zoom_and_the_mouse(picker, sessions):
    terminal = picker()
    terminal.keys("?").until("Hide or show archived(?s:.*)ccsd kept a copy")
    terminal.keys("q").until("❯  alpha")
    terminal.keys("-l", "\x1b[<0;10;6M\x1b[<0;10;6m").until("❯  gamma")
    terminal.keys("-l", "\x1b[<64;10;6M").until("❯  beta")
    terminal.keys("Space").until("beta is done", absent="alpha")


def test_wide_and_hostile_text_keeps_the_columns(picker, home):
    for title in (
        "plain",
        "修复登录重试" * 12,
        "🚀 ship 🎉",
        "[red]x[/] \x1b]0;owned\x07\x1b[2J\nend",
    ):
        home.session().turn(reply=title).name(title)
    terminal = picker()
    rows = [line for line in terminal.until(r"\[red\]x\[/\] end").split("\n") if " main " in line]
    assert len(rows) == 4 and len({cell_len(row[: row.index(" app ")]) for row in rows}) == 1
    for size in (("20", "5"), ("200", "50")):
        terminal.tmux("resize-window", "-x", size[0], "-y", size[1])
        time.sleep(0.3)
    terminal.until(r"main +1h +── ~/app")
    assert "owned" not in terminal.tmux("display", "-p", "#{pane_title}")


def test_it_scrolls_beyond_the_loaded_rows(picker, home):
    made = [home.session(began=HOUR * (2 + n)).turn(f"number {n} .") for n in range(400)]
    terminal = picker()
    terminal.keys(*["NPage"] * 20).until(r"181/400(?s:.*)❯  number 180 \.")
    terminal.keys("End", "Up", "a").until(r"❯  number 398 \. +\[A\]")
    made[398].clock = time.time()
    terminal.keys("a").until("Restored")
    made[398].turn()
    terminal.until(r" 1/400(?s:.*)❯  number 398 \.")
    home.run("status", "--wait")
    terminal.keys("/number").until("400 found")
    terminal.keys(*["NPage"] * 10).until("41/400(?s:.*)❯  number")


def test_it_leaves_a_stopped_daemon_stopped_until_a_key(picker, home, sessions):
    terminal = picker()
    home.stop()
    terminal.until("The daemon has stopped")
    assert not is_locked(home.locations)
    terminal.keys("Down").until("beta is done", absent="has stopped")


@pytest.mark.parametrize("way", ["q", "C-c", "Escape", signal.SIGTERM])
def test_every_way_out_restores_the_terminal(picker, way):
    terminal = picker(env={"NO_COLOR": "1"})
    if isinstance(way, str):
        terminal.keys(way)
    else:
        shell = psutil.Process(int(terminal.tmux("display", "-p", "#{pane_pid}")))
        wait_for(shell.children)[0].send_signal(way)
    terminal.until("ended with 0")
    assert terminal.tmux("display", "-p", MODES).split() == ["0", "0", "1", "1"]


def test_it_ends_with_its_terminal(picker, sessions):
    terminal = picker()
    (process,) = psutil.Process(int(terminal.tmux("display", "-p", "#{pane_pid}"))).children()
    terminal.tmux("kill-server")
    wait_for(lambda: not is_running(process), timeout=10)


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
