"""What a query finds."""

import json
import random
import re
import unicodedata
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ccsd.catalog.position import Position
from ccsd.errors import CcsdError
from ccsd.protocol.sessions import Scope
from ccsd.search.pieces import WINDOW
from ccsd.search.query import LONGEST_QUERY
from tests.support.transcripts import DAY, line

# A text, a query that finds it, and what is highlighted.
FOUND = [
    ("Deploying the Widgets", "deployed widget", ["Deploying", "Widgets"]),
    ("un Café crème", "CAFE creme", ["Café", "crème"]),
    ("a naive resume", "naïve résumé", ["naive", "resume"]),
    (unicodedata.normalize("NFD", "à Zürich 학교"), "zürich", ["Zu\u0308rich"]),
    ("Die Straße in Łódź", "strasse lodz", ["Straße", "Łódź"]),
    ("ОШИБКА στον Έλεγχο", "ошибка ελεγχο", ["ОШИБКА", "Έλεγχο"]),
    ("ＡＢＣＤ１２ Gizmo™", "abcd12 gizmo", ["ＡＢＣＤ１２", "Gizmo"]),
    ("請幫我檢查設定檔案", "設定", ["設定"]),
    ("這是貓的碗", "貓", ["貓"]),
    ("修改nginx配置文件", "nginx 配置", ["nginx", "配置"]),
    ("重啟redis服務", "啟redis服", ["啟redis服"]),
    ("データベースを再起動する", "再起動 ベース", ["ベース", "再起動"]),
    ("데이터베이스를 재시작했다", "재시작", ["재시작"]),
    ("call load_user_profile now", "load_user_profile", ["load_user_profile"]),
    ("the max_retry_budget", "retry", ["retry"]),
    ("call fetchInvoiceTotal()", "fetchinvoicetotal", ["fetchInvoiceTotal"]),
    ("call parseLedgerEntry()", "ledger", ["Ledger"]),
    ("new XMLHttpGateway", "HttpGateway", ["HttpGateway"]),
    ("in /srv/api/v2/routes.py:88", "api/v2/routes.py", ["api/v2/routes.py"]),
    ("KeyError: 'tenant' (see \"x\")", "KeyError: 'tenant' (see \"x\")", None),
    ("cc: unknown option -fsplat", "cc: unknown option -fsplat", None),
    ("git push --porcelain gave -9", "--porcelain -9", ["porcelain", "9"]),
    ("NOT this AND that OR NEAR(it)", "NOT this AND that OR NEAR(it)", None),
    ("the rolling redeployment", "redeploy*", ["redeployment"]),
    ("it keeps stuttering", "stutteri*", ["stuttering"]),
    ("an odd configuration", "configurati*", ["configuration"]),
    ("the quick brown foxes", '"quick brown fox"', ["quick brown foxes"]),
    ("a slow green turtle", "“green turt”*", ["green turtle"]),
    ("\x1b[31mcatastrophe\x1b[0m", "catastrophe", ["catastrophe"]),
    ("\x1b[1mbold\x1b(B\x1b[mcalamity \x1b7mishap", "mishap", ["mishap"]),
    ("\x1b(B\x1b[mdebacle", "debacle", ["debacle"]),
    (
        "in \x1b]8;;file:///x\x1b\\linked\x1b]8;;\x07 prose",
        '"in linked prose"',
        ["in linked prose"],
    ),
]
NOT_FOUND = [
    ("brown and quick", '"quick brown"'),
    ("我的學，校長", "學校"),
    ("a runtime", "runs*"),
    ("a car", "carpet*"),
    ("alphaBeta gammaDelta", "betaGamma"),
    ("the user name", "userName"),
    ("ship staging", "ship -staging"),
    ("がっこう", "かっこう"),
]


def highlighted(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


def test_words_are_found_however_they_are_written(home):
    sessions = [home.session().user(text) for text, _, _ in FOUND]
    for session, (_, query, expected) in zip(sessions, FOUND, strict=True):
        (match,) = home.find(query).sessions
        assert match.id == session.id == home.ranked(query)[0], query
        assert highlighted(match.hits[0]) == expected or (not expected and match.hits[0].highlights)


def test_near_misses_are_not_found(home):
    for text, _ in NOT_FOUND:
        home.session().user(text)
    assert [query for _, query in NOT_FOUND if home.found(query)] == []


def test_every_kind_of_text_is_found_with_its_speaker_and_position(home):
    session = home.session().turn("aprompt", "areply").queued("aqueued").name("aname")
    session.note("ai-title", aiTitle="atitle")
    session.tool("Bash", {"command": "first\nacall"}, [{"type": "text", "text": "aresult"}])
    session.subagent("aorder", "areport").user("asummary", isCompactSummary=True)
    session.large_result("\x1b[1mfiller\x1b[0m " * 20_000 + "awhole " + "filler " * 9000)
    attached = {"type": "text", "file": {"content": "aattached"}}
    session.add("attachment", attachment={"type": "file", "filename": "/a", "content": attached})
    session.user("<bash-stdout>aoutput</bash-stdout>")
    session.assistant([{"type": "thinking", "thinking": "hidden"}])
    session.user("x", toolUseResult="hidden").add("progress", data="hidden")
    session.note("api-request-blob", content="hidden")
    expected = {
        ("prompt", "user"): ["aprompt", "aqueued"],
        ("reply", "assistant"): ["areply"],
        ("reply", "subagent"): ["aorder", "areport"],
        ("reply", "summary"): ["asummary"],
        ("title", "title"): ["aname", "atitle"],
        ("tool", "assistant"): ["acall"],
        ("tool", "tool"): ["aresult", "awhole", "aattached", "aoutput"],
    }
    for (kind, speaker), words in expected.items():
        for word in words:
            (hit,) = home.find(word).sessions[0].hits
            assert (hit.kind, hit.speaker, highlighted(hit)) == (kind, speaker, [word])
            if kind != "title":
                _, name, offset = Position.parse(hit.position)
                path = next(session.side.rglob(name)) if name else session.path
                found = path.read_bytes()[offset:].partition(b"\n")[0].decode()
                assert found.startswith(word) or word in str(json.loads(found))
                assert (
                    word in home.run("show", session.id, "--around", hit.position, "--tools").stdout
                )
    assert home.found("hidden") == []


def test_words_may_be_anywhere_in_a_session_but_a_phrase_is_in_one_record(home):
    both = home.session().user("ends with alpha").user("beta begins").subagent("gamma")
    home.session().user("alpha alone")
    (match,) = home.find("alpha gamma").sessions
    assert match.id == both.id
    assert sorted(word for hit in match.hits for word in highlighted(hit)) == ["alpha", "gamma"]
    assert home.found('"alpha beta"') == []


@pytest.mark.parametrize("whole_result", [False, True])
def test_a_long_text_has_no_seams(home, whole_result):
    words = [f"w{n:07}x" for n in range(WINDOW // 4)]
    session = home.session()
    (session.large_result if whole_result else session.user)(" ".join(words))
    for seam in (WINDOW, WINDOW + 800, WINDOW + 1000, 2 * WINDOW):
        phrase = " ".join(words[seam // 10 - 5 : seam // 10 + 5])
        assert highlighted(home.find(f'"{phrase}"').sessions[0].hits[0]) == [phrase]
    assert not any(home.found(words[WINDOW // 10][cut:]) for cut in range(1, 9))


def test_as_you_type_every_key_finds_it(home):
    session = home.session().user("Generalizing the deployment's retry_count 設定")
    for typed in ("generalizing the deployment's retry_count 設定", '"the deployment'):
        for length in range(2, len(typed) + 1):
            assert home.found(typed[:length], as_you_type=True) == [session.id], typed[:length]
            assert home.ranked(typed[:length], as_you_type=True) == [session.id], typed[:length]
    assert home.found("deploym ", as_you_type=True) == home.found("deploym") == []


def test_file_finds_the_sessions_that_edited_it(home):
    editor = home.session().turn("tidy").tool("Edit", {"file_path": "/p/src/a.py"}, "ok")
    writer = home.session().turn().tool("Write", {"file_path": "/p/lib/a.py"}, "ok")
    home.session().turn().tool("Read", {"file_path": "/p/src/a.py"}, "ok")
    home.session().turn().tool("Edit", {"file_path": "/p/src/data.py"}, "ok")
    refused = home.session().turn()
    call = {"type": "tool_use", "id": "t", "name": "Edit", "input": {"file_path": "/p/src/a.py"}}
    refused.assistant([call])
    assert refused.id in home.found(file="src/a.py")
    refused.user([{"type": "tool_result", "tool_use_id": "t", "is_error": True, "content": "no"}])
    assert home.found(file="/p/src/a.py") == home.found(file="src/a.py") == [editor.id]
    assert set(home.found(file="a.py")) == {editor.id, writer.id}
    assert home.found("tidy", file="a.py") == [editor.id]
    assert home.find(file="src/a.py").sessions[0].hits[0].snippet == "edited /p/src/a.py"


def test_file_takes_a_folder_or_a_glob(home):
    paths = "/p/src/a.py", "/p/src/ui/[id].tsx", "/p/srcs/b.py", "/p/.claude/worktrees/w/src/c.md"
    a, ui, b, c = (home.session().turn().tool("Edit", {"file_path": p}, "ok").id for p in paths)
    expected = {
        ("/p/src", "/p/src/", "src", "/p/src/**"): {a, ui, c},
        ("*.py", "/p/**/*.py", "/p/src*/?.py"): {a, b},
        ("src/*.py", "/p/src/**/a.py"): {a},
        ("[id].tsx", "src/ui", "/p/src/ui/[id].*"): {ui},
        ("/p/sr", "rc", "/p/*.py", "*.p"): set(),
    }
    for files, sessions in expected.items():
        for file in files:
            assert set(home.found(file=file)) == sessions, file


def test_the_matches_equal_those_of_a_plain_scan(home):
    rng, now = random.Random(3), datetime.now(UTC).replace(microsecond=0)
    vocabulary = [f"{rng.choice('bdgk')}{rng.choice('ao')}{n}x" for n in range(400)]
    weights = [1 / (n + 1) ** 1.3 for n in range(400)]
    said = {}
    for _ in range(150):
        session = home.session(home.path / rng.choice(("one", "two")))
        said[session], records = [], []
        for _ in range(rng.choice((1, 4, 20, 200))):
            kind = rng.choice(("prompt", "reply", "tool"))
            text = " ".join(rng.choices(vocabulary, weights, k=rng.randrange(1, 12)))
            at = now - timedelta(seconds=rng.randrange(10 * DAY))
            block = (
                {"type": "tool_result", "content": text}
                if kind == "tool"
                else {"type": "text", "text": text}
            )
            role = "assistant" if kind == "reply" else "user"
            records.append(
                session.record(role, message={"content": [block]}, timestamp=at.isoformat())
            )
            said[session].append((kind, at, text))
        cut = rng.randrange(len(records) + 1)
        for some in (records[:cut], records[cut:]):
            session.write(b"".join(map(line, some)))
            home.find("x")

    def term():
        first, second = rng.choices(vocabulary, [w**0.5 for w in weights], k=2)
        return rng.choice([
            (first, rf"\b{first}\b"),
            (f"{first[:3]}*", rf"\b{first[:3]}"),
            (f'"{vocabulary[0]} {second}"', rf"\b{vocabulary[0]} {second}\b"),
        ])  # fmt: skip

    sizes = set()
    for _ in range(200):
        wanted = [term() for _ in range(rng.randrange(1, 4))]
        unwanted = [term() for _ in range(rng.random() < 0.3)]
        kinds = rng.sample(["prompt", "reply", "tool"], rng.choice((1, 2, 3, 3)))
        since, until = (now - timedelta(rng.choice(days)) for days in ((2, 7, 99), (0, 0, 1)))
        project = rng.choice((None, "one"))
        expected = set()
        for session, records in said.items():
            text = "\n".join(t for kind, at, t in records if kind in kinds and since <= at <= until)
            holds = [bool(re.search(pattern, text)) for _, pattern in wanted + unwanted]
            if holds == [True] * len(wanted) + [False] * len(unwanted):
                expected |= {session.id} if session.cwd.endswith(project or "") else set()
        query = " ".join([*(q for q, _ in wanted), *(f"-{q}" for q, _ in unwanted)])
        filters = {"kinds": kinds, "since": since, "until": until}
        matches = home.find(query, scope=project and Scope(project), hits=1, **filters)
        assert {match.id for match in matches.sessions} == expected, query
        assert matches.total == len(expected)
        ranked = home.rank(query, scope=project and Scope(project), limit=200, **filters)
        assert {match.id for match in ranked.sessions if not match.missing} == expected, query
        if expected and len(wanted) <= 2:
            assert ranked.total == len(expected)
        for match in matches.sessions:
            (hit,) = match.hits
            assert hit.highlights and hit.kind in kinds and since <= hit.at <= until
        sizes.add(len(expected))
    assert min(sizes) == 0 and max(sizes) > 75


def test_no_query_is_a_syntax_error_and_a_text_finds_itself(home):
    operators = st.sampled_from([*"\"“”*-^:(){}+,'\\\0§ \n", "NEAR", " OR ", " NOT ", "ies", "aB"])
    texts = st.lists(operators | st.text(max_size=4) | st.sampled_from("a的ก́")).map("".join)
    session = home.session().turn()

    @given(texts, st.booleans())
    @example(" ".join(f"w{n}*" for n in range(600)), False)
    @example("तing", False)
    def check(text, as_you_type):
        session.user(f"marker {text}")
        home.find(text, as_you_type=as_you_type)
        home.rank(text, as_you_type=as_you_type)
        assert home.ranked(f"marker {text}", as_you_type=as_you_type) == [session.id]
        (match,) = home.find(f"marker {text}", as_you_type=as_you_type, hits=3).sessions
        for hit in match.hits:
            assert all(0 <= start <= end <= len(hit.snippet) for start, end in hit.highlights)

    check()
    assert "made anew" not in (home.data / "daemon.log").read_text()


def test_a_query_past_the_limit_is_refused(home):
    with pytest.raises(CcsdError, match="at most 4,000 characters"):
        home.find("a" * (LONGEST_QUERY + 1))
