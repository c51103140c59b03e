import base64

import pytest

from ccsd.share.paths import Anonymiser, Localiser
from ccsd.share.secrets import finder
from ccsd.share.secrets.eraser import Eraser
from ccsd.share.secrets.finder import Finder
from tests.share.fake_secrets import make_secrets
from tests.share.test_rules import noise

VALUES = {secret.kind: secret for secret in make_secrets(7)}


@pytest.fixture
def redact(scanner):
    def run(*texts):
        search = Finder(scanner)
        for text in texts:
            search.read(text)
        eraser = Eraser(search.finish())
        return [eraser.erase(text, "", []) for text in texts]

    return run


@pytest.mark.parametrize("form", ["{}", "金鑰：{}。好", "x\\n{}\\nmore", "\x1b[32m{}\x1b[0m"])
def test_every_kind_is_found_in_every_setting(redact, form):
    secrets = [secret for seed in range(10) for secret in make_secrets(seed)]
    results = redact(*(form.format(secret.text) for secret in secrets))
    assert [s.kind for s, text in zip(secrets, results, strict=True) if s.survives_in(text)] == []


def test_a_colour_inside_a_secret_does_not_hide_it(redact):
    secrets = [secret for secret in make_secrets(7) if secret.value in secret.text]
    texts = [s.text.replace(s.value, f"\x1b[1m{s.value[:3]}\x1b[m{s.value[3:]}") for s in secrets]
    results = redact(*texts, "\x1b[32mok\x1b[0m")
    assert results.pop() == "\x1b[32mok\x1b[0m"
    assert [s.kind for s, text in zip(secrets, results, strict=True) if s.survives_in(text)] == []


@pytest.mark.parametrize("form", ["SG.{:.22}.{}-4-{:.9}", "ya29.{}{}-12-{}", "eyJ{}.eyJ{}.{}-7-a"])
def test_a_token_is_not_taken_for_the_file_name_before_a_line_of_grep(redact, form):
    parts = [noise(30) for _ in range(3)]
    assert redact(form.format(*parts)) == ["[REDACTED]"]


def test_ordinary_code_stays_readable(redact):
    code = """
    def login(user, password: str, token: Optional[Token] = None, max_tokens=4096):
        password = getpass.getpass("Password: ")
        self.password = password
        connect(password=args.password, api_key=os.environ["API_KEY"], token=tokens[0])
    headers = {"Authorization": f"Bearer {token}", "password": "Enter your password"}
    interface Login { password: string; apiKey?: string; secret: Buffer; }
    export DB_PASSWORD="${DB_PASSWORD}" API_KEY=$(cat key) TOKEN=<your-token> PWD=/srv/app
    OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx password_file=/run/secrets/db
    Reset the password to continue; the token is expired. 密碼是必填欄位
    Use the --password option. <label>Password:</label> token = nextchar
    mysql -u root -p app; docker run -p 8080:80 x; git@github.com:a/b.git http://host:8080/@me
    commit 9fceb02d0ae598e95dc970b74767f19372d61af8 id 550e8400-e29b-41d4-a716-446655440000
    sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
    task-runner-for-everything
    PWD=/Users/Bo/My-App2 SSH_KEY=/Users/Bo/.ssh/Work2 password: "請輸入密碼"
    password: the one that the server asked for
    sshpass -e ssh -p 2222 host; docker run --name mongo -p 27017:27017 x; mysql && mkdir -pv a
    gcc -lmysqlclient -pthread; parser.add_argument("--secret", type=str); NO_AUTH = 0x4000
    token = r"[^ ]+[a-z0-9]*"; $password = $input; $pass = $self->{pass}; password == other
    password=${{ secrets.DB }} password={{ .Values.db }} Authorization: Bearer <your token>
    It needs authorization, token refresh and "Authorization: Bearer token".
    if "-----BEGIN PRIVATE KEY-----" in text and "-----END PRIVATE KEY-----" in text: pass
    """
    assert redact(code) == [code]


def test_a_secret_goes_everywhere_in_every_spelling(redact):
    assert redact("password: p4ss/w0rd!x", "a p4ss/w0rd!xb", "q=p4ss%2Fw0rd%21x")[1:] == [
        "a [REDACTED]b",
        "q=[REDACTED]",
    ]
    assert redact("PASSWORD=sunny7", "try sunny7, not sunny77")[1] == "try [REDACTED], not sunny77"


def test_an_ordinary_word_goes_only_where_it_is_a_password(redact):
    others = ["import shopfront.db", "cd /srv/shopfront", "POSTGRES_USER: shopfront"]
    told = "The password is `shopfront`."
    assert redact("  POSTGRES_PASSWORD: shopfront", told, *others) == [
        "  POSTGRES_PASSWORD: [REDACTED]",
        "The password is `[REDACTED]`.",
        *others,
    ]
    code = ['SHOW_PASSWORD = "visible"', 'style = "visible"']
    assert redact(*code) == code


@pytest.mark.parametrize("name", ["API_KEY_OPENWEATHER", "DB_PASSWORD_READONLY", "DBPASS"])
def test_a_telling_word_counts_anywhere_in_a_name(redact, name):
    assert redact(f"{name}=blue-otter-41") == [f"{name}=[REDACTED]"]


@pytest.mark.parametrize("number", ["{:>6}→", "{}\t", "{}:", "conf/db.yml:{}:", "conf/db.yml-{}-"])
def test_line_numbers_do_not_hide_a_value_on_the_next_line(redact, number):
    lines = ["db_password: |", "  lantern", "user,password", "bob,marmalade"]
    (text,) = redact("\n".join(number.format(n) + line for n, line in enumerate(lines, 9)))
    assert "lantern" not in text and "marmalade" not in text and "bob" in text


def test_what_base64_holds_is_secret_too(redact):
    encoded = base64.b64encode(b"host: db\npassword: blue-otter-41\n").decode()
    assert redact(encoded, "try blue-otter-41") == ["[REDACTED]", "try [REDACTED]"]


def test_a_stock_password_goes_only_where_it_is_one(redact):
    assert redact("POSTGRES_PASSWORD=postgres", "postgres://a:postgres@db image: postgres") == [
        "POSTGRES_PASSWORD=[REDACTED]",
        "postgres://a:[REDACTED]@db image: postgres",
    ]


def test_a_secret_that_a_preview_cut_short_goes_too(redact):
    value = VALUES["Azure storage"].value
    assert redact(VALUES["Azure storage"].text, f"{value[:30]}…")[1] == "[REDACTED]…"


def test_a_short_secret_goes_where_a_preview_cut_it(redact):
    preview = "then Zq81-kf0\n...\n</persisted-output>"
    assert redact("password=Zq81-kf03Lm", preview)[1] == preview.replace("Zq81-kf0", "[REDACTED]")


@pytest.mark.parametrize(
    ("form", "value"),
    [
        ("db:\n  password: {}\n  port: 1", "amber otter quiet lantern"),
        ("password: {}", "amber.otter"),
        ("password: {}", "my_secret_pass"),
        ("POSTGRES_PASSWORD: {}", "MySecretPass"),
        ('password: "{}"', "$uperman"),
        ('password: "{}"', "!!!@@@###"),
        ("DB_PASSWORD={}", "am1'ber2"),
        ("ENV DB_PASSWORD {}", "lantern"),
        ("my password is {} today", "48151623"),
        ("echo {} | sudo -S ls", "lantern"),
        ("mysql://me:{}@db/app", "am@ber/0tter"),
        ("git+https://me:{}@git.example.com/a.git@main", "lantern"),
        ("https://aws:{}@example.com/simple", "aB3" * 400),
        ("curl -b 'u={}' host", "ab1"),
    ],
    ids=lambda text: text[:30],
)
def test_the_whole_password_goes_and_nothing_else(redact, form, value):
    assert redact(form.format(value)) == [form.format("[REDACTED]")]


def test_a_cookie_that_is_a_setting_stays(redact):
    assert redact("Cookie: locale=english; sid=plum") == ["Cookie: locale=english; sid=[REDACTED]"]


def test_a_private_key_goes_with_line_numbers_and_without_either_end(redact):
    lines = VALUES["RSA key"].text.split("\n")
    for shown in (lines, lines[:4], lines[3:]):
        (text,) = redact("\n".join(f"{n:>6}→{line}" for n, line in enumerate(shown)))
        assert not any(line[:20] in text for line in lines[1:-1])


@pytest.mark.parametrize("unit", ["password=a1", "cookie=", "eyJaaaaaaaaa-", "authorization:"])
def test_text_that_repeats_a_keyword_does_not_hide_a_secret(redact, unit):
    secret = VALUES["env"]
    assert not secret.survives_in(redact(f"{unit * 2000} {secret.text}")[0])


def test_a_secret_on_the_edge_of_a_batch_is_found(redact):
    secret = VALUES["env"]
    (text,) = redact(" " * (finder._BATCH - 16) + secret.text)
    assert text.strip() == "DB_PASSWORD=[REDACTED]"


@pytest.mark.parametrize(
    ("home", "text", "hidden"),
    [
        ("/home/alice", "/home/alice/app/a.py and /home/alice.", "~/app/a.py and ~."),
        ("/home/alice", "file:///home/alice/a -I/home/alice/b", "file://~/a -I/home/$USER/b"),
        ("/home/alice", "/home/alicent /data/alice/x", "/home/alicent /data/$USER/x"),
        (
            "/home/alice",
            "C:\\Users\\alice\\x pytest-of-alice",
            "C:\\Users\\$USER\\x pytest-of-$USER",
        ),
        ("/home/al", "C:\\Users\\Pat Lee\\x c:/Users/pat", "C:\\Users\\$USER\\x c:/Users/$USER"),
        (
            "/home/al",
            "/mnt/c/Users/pat/x -mnt-c-Users-pat-x",
            "/mnt/c/Users/$USER/x -mnt-c-Users-$USER-x",
        ),
        ("/home/al", "C:\\Users\\Public\\x /api/Users/7", "C:\\Users\\Public\\x /api/Users/7"),
        ("/home/al", r"C:\USERS\PAT\x", r"C:\USERS\$USER\x"),
        ("/home/al", r"HOMEPATH=\Users\pat", r"HOMEPATH=\Users\$USER"),
        ("/home/max", "min/max --max-depth /-data-max-x", "min/max --max-depth /-data-$USER-x"),
        ("/home/alice", "alice/fix, malice/x, alice", "$USER/fix, malice/x, alice"),
        ("/home/a.smith", "projects/-home-a-smith-app/x", "projects/-home-$USER-app/x"),
        ("/home/陳大文", "見/home/陳大文/專案", "見~/專案"),
        ("/home/dev", "/dev/null src/dev/a /Users/dev/x", "/dev/null src/dev/a /Users/$USER/x"),
        ("/root", "/root/a src/root/b --root /-root-app", "~/a src/root/b --root /-home-$USER-app"),
    ],
)
def test_the_sender_leaves_paths(home, text, hidden):
    assert Anonymiser(home, []).hide(text, []) == hidden


def test_the_list_of_home_entries_names_no_user():
    anonymiser = Anonymiser("/home/alice", [])
    assert anonymiser.hide("/home/alice/alice.txt /home/alice/app", []) == "~/$USER.txt ~/app"
    assert anonymiser.home_entries() == ["app"]


def test_a_session_from_another_machine_names_its_own_home():
    assert Anonymiser("/home/me", ["/Users/carol/app"]).hide("/Users/carol/x", []) == "~/x"


def test_a_result_whose_name_was_redacted_is_still_found():
    localiser = Localiser([], "/w", "/home/bo", None, {"a-[REDACTED].txt": "/new/r.txt"})
    assert localiser.localise("see ~/x/tool-results/a-[REDACTED].txt.") == "see /new/r.txt."


def test_the_receiver_enters_paths():
    localiser = Localiser(["/Users/al/app"], "/w/copy", "/home/bo", None, {})
    text = "/Users/al/app/a ~/app/b ~/apple /Users/al/c a~/d ~5 s"
    assert localiser.localise(text) == "/w/copy/a /w/copy/b /home/bo/apple /home/bo/c a~/d ~5 s"
