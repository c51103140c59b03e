from tests.support.transcripts import DAY


def test_titles_then_talk_then_tools_and_headless_runs_last(home):
    headless = home.session(entrypoint="sdk-cli").user("walrus").name("walrus")
    tool = home.session().turn()
    for _ in range(60):
        tool.tool("Bash", {"command": "walrus"}, "walrus " * 300)
    reply = home.session(began=DAY).turn("hello", "walrus")
    prompt = home.session(began=2 * DAY).turn("walrus")
    title = home.session(began=3 * DAY).turn().name("the walrus")
    assert home.found("walrus") == [s.id for s in (title, prompt, reply, tool, headless)]


def test_words_close_together_rank_higher(home):
    filler = " word" * 50
    apart = home.session().user("socket").user("timeout")
    one_record = home.session(began=DAY).user(f"socket{filler} timeout")
    close = home.session(began=2 * DAY).user("a timeout of the socket")
    exact = home.session(began=3 * DAY).user("the socket timeout")
    assert home.found("socket timeout") == [s.id for s in (exact, close, one_record, apart)]


def test_a_long_session_does_not_win_by_length(home):
    long = home.session()
    for number in range(200):
        long.turn("the walrus again" if number % 10 == 0 else "something else")
    short = home.session(began=DAY).turn("the walrus")
    assert home.found("walrus") == [short.id, long.id]


def test_recent_work_breaks_ties(home):
    sessions = [home.session(began=n * DAY).turn("walrus" + " and" * (5 - n)) for n in range(1, 5)]
    assert home.found("walrus") == [session.id for session in sessions]


def test_the_best_of_very_many_matches_is_still_first(home):
    for _ in range(130):
        home.session().user("socket").user("timeout")
    best = home.session(began=9 * DAY).user("socket timeout")
    named = home.session(began=9 * DAY).turn().name("socket")
    assert home.found("socket timeout", limit=1) == [best.id]
    assert home.found("socket", limit=1) == [named.id]
    assert home.find("socket", limit=1).total == 132
