"""Secrets that no name points at, each kind in each kind of place, and their look-alikes."""

import random
import uuid

import pytest

from ccsd.share.secrets.eraser import Eraser
from ccsd.share.secrets.finder import Finder
from ccsd.share.secrets.text import Source

RNG = random.Random(1)
WORDS = "heron quince fjord tulip anvil gecko plum sleet wombat radish ember kayak".split()
FIRST, SECOND, THIRD, FOURTH = RNG.sample(WORDS, 4)
NUMBERED = [
    f"{FIRST}{SECOND}41",
    f"{FIRST.title()}{SECOND.title()}77",
    f"{FIRST}-{SECOND}-8",
    f"{FIRST.title()}.{SECOND}23",
    f"{FIRST.title()}_1987",
    f"{FIRST}-{SECOND}-{THIRD}-{FOURTH}",
]
CHOSEN = [*NUMBERED, f"{FIRST}-{SECOND}-{THIRD}"]
PLAIN = [*CHOSEN, FIRST + SECOND]
SPACED = [f"{FIRST} {SECOND} {THIRD} {FOURTH}"]
COMMIT, UUID = RNG.randbytes(20).hex(), str(uuid.UUID(int=RNG.getrandbits(128), version=4))
IDS = [COMMIT, UUID, RNG.randbytes(10).hex()]
CODES = [f"{RNG.randrange(10**7, 10**8)}", f"{RNG.randbytes(2).hex()}1-{RNG.randbytes(2).hex()}c"]

SECRET = {
    "ok try @@ instead": NUMBERED,
    "./provision.sh eu ops @@": NUMBERED,
    "frob(1, '@@')": [*NUMBERED, COMMIT],
    "mc alias set s3 https://s3.example.com admin @@": PLAIN,
    "tool -u ops -h db -p @@ sync": PLAIN,
    "jwt.sign({ sub: id }, '@@', { expiresIn: '1d' })": PLAIN + SPACED + IDS,
    'getConnection(\n    url,\n    "erp",\n    "@@");': PLAIN + IDS,
    'WiFi.begin(ssid, "@@");': PLAIN + SPACED,
    'ldap.simple_bind_s(dn, "@@")': PLAIN,
    'AES.encrypt(text, "@@")': PLAIN + SPACED + IDS,
    'new postmark.ServerClient("@@")': CHOSEN + IDS,
    'hmac.new(b"@@", body, hashlib.sha256)': CHOSEN + IDS,
    'API_KEYS = ["none", "@@"]': CHOSEN + IDS,
    '{"passwords": {"ann": "@@"}}': PLAIN + IDS,
    "tokens:\n  - @@\n": CHOSEN + IDS,
    '{"recovery_codes": ["@@"]}': CODES,
    "Your backup codes:\n\n  4815 1623   @@\n": CODES,
    '#define OTA_PASS "@@"': PLAIN + SPACED + IDS,
    'const char pass[] = "@@";': PLAIN + SPACED,
    'Dim password As String = "@@"': PLAIN,
    'db_password <- "@@"': PLAIN,
    '(def password "@@")': PLAIN,
    '{:user "me" :password "@@"}': PLAIN,
    '  storePassword "@@"': PLAIN,
    'let password = String::from("@@");': PLAIN + IDS,
    'var signingKey = []byte("@@")': PLAIN + SPACED + IDS,
    "ENCRYPTION_KEY=@@": PLAIN + IDS,
    "HONEYCOMB=@@": IDS,
    "X-Partner: @@": IDS,
    "rotate the secret from @@ to a new one": CHOSEN + IDS,
    "@@ is the token, use it": IDS,
    "Keep this key somewhere safe.\n\n    @@": IDS,
    "nmcli dev wifi connect Office password @@": PLAIN,
    "the passphrase is @@ and the key is in the repo": PLAIN + SPACED,
    "la contraseña es @@, gracias": PLAIN,
    "le mot de passe du serveur est @@ merci": PLAIN,
    "Das Kennwort lautet @@.": PLAIN,
    "Пароль: @@": PLAIN,
    "パスワードは@@です": PLAIN,
    "비밀번호는 @@ 입니다": PLAIN,
    "changed the password to @@ yesterday": PLAIN,
    "BASIC_AUTH=ops:@@": PLAIN,
    "cy.get('#password').type('@@')": PLAIN,
    "the verification code is @@": CODES[:1],
    "seed phrase:\n\n@@": [" ".join(RNG.sample(WORDS, 12))],
    "вот ключ от API @@": IDS,
}
IN_A_FILE_OF_SECRETS = ["SMTP=@@\nPORT=1", "ann:@@\nbob:x", '"app" "@@"\n', 'GEMS: "me:@@"\n']
HARMLESS = [
    "kubectl rollout restart orders-api-2",
    "git switch fix-login-redirect-1234",
    "user: heronquince41",
    "trained resnet152 on ubuntu2204",
    'connect("db-primary-1", "postgres", "analytics")',
    'jwt.sign(claims, key, { algorithm: "RS256", issuer: "heronquince" })',
    'password = os.getenv("DB2_PASSWORD")',
    'tokens = ["identifier", "whitespace"]',
    "the password is case-sensitive and the secret is long-lived",
    "use the password generator",
    f"it broke in {COMMIT}",
    f"the token bug came with {COMMIT}, revert it",
    f'GIT_SHA="{COMMIT}"',
    f"uses: acme/get-token@{COMMIT}",
    f"token refresh failed for user {UUID}",
    f"AZURE_TENANT={UUID}",
    f"GET /api/keys/{UUID}",
]


def masked(text, source):
    finder = Finder()
    finder.read(text, source)
    return Eraser(finder.finish()).erase(text, "", [])


def survivors(form, secrets, source):
    texts = (masked(form.replace("@@", secret), source) for secret in secrets)
    return [text for text, secret in zip(texts, secrets, strict=True) if secret[-7:] in text]


@pytest.mark.parametrize("form", SECRET)
def test_a_secret_goes_without_a_name(form):
    assert survivors(form, SECRET[form], Source.UNKNOWN) == []


@pytest.mark.parametrize("form", IN_A_FILE_OF_SECRETS)
def test_any_odd_value_goes_from_a_file_of_secrets(form):
    assert survivors(form, [*PLAIN, *IDS, "3fa85c1e"], Source.SECRETS) == []


def test_settings_stay_in_a_file_of_secrets():
    text = "NODE_ENV=production\nDB_CONNECTION=postgresql\nAPP_NAME=heronquince\nQUEUE=jobs-eu-1"
    assert masked(text, Source.SECRETS) == text


@pytest.mark.parametrize("text", HARMLESS)
def test_a_look_alike_stays(text):
    assert masked(text, Source.UNKNOWN) == text
