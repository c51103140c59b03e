"""Made-up secrets, generated at run time so that no scanner finds one in the repository."""

import base64
import json
import random
import string
import uuid
from typing import NamedTuple

ALNUM = string.ascii_letters + string.digits
URL_SAFE = ALNUM + "_-"
HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + "234567"


class Secret(NamedTuple):
    kind: str
    text: str  # as it would be typed or printed
    value: str  # what must not survive

    def survives_in(self, exported):
        """Any twelve characters of its second half count, since the first holds the prefix."""
        tail = self.value[len(self.value) // 2 :] if len(self.value) > 24 else self.value
        return any(tail[i : i + 12] in exported for i in range(max(1, len(tail) - 11)))


def make_secrets(seed):
    rng = random.Random(seed)

    def chars(length, alphabet=ALNUM):
        return "".join(rng.choices(alphabet, k=length))

    def b64(data):
        return base64.urlsafe_b64encode(data).decode().rstrip("=")

    def password():
        return chars(5) + rng.choice("!#%*+^") + chars(6) + chars(2, string.digits)

    def pem(label, joint="\n"):
        lines = [base64.b64encode(rng.randbytes(48)).decode() for _ in range(6)]
        edges = [f"-----{edge} {label}PRIVATE KEY-----" for edge in ("BEGIN", "END")]
        return joint.join([edges[0], *lines, edges[1]]), "".join(lines)

    claims = b64(json.dumps({"sub": chars(12)}).encode())
    tokens = {
        "Anthropic": "sk-" + "ant-api03-" + chars(93, URL_SAFE) + "AA",
        "Anthropic OAuth": "sk-" + "ant-oat01-" + chars(60, URL_SAFE),
        "OpenAI": "sk-" + chars(48),
        "OpenAI project": "sk-" + "proj-" + chars(120, URL_SAFE),
        "DeepSeek": "sk-" + chars(32, HEX),
        "AWS key id": "AKIA" + chars(16, UPPER),
        "AWS session key id": "ASIA" + chars(16, UPPER),
        "Alibaba key id": "LTAI" + chars(20),
        "Tencent key id": "AKID" + chars(32),
        "Google API": "AIza" + chars(35, URL_SAFE),
        "Google OAuth client": "GOCSPX-" + chars(28, URL_SAFE),
        "Google access": "ya29." + chars(90, URL_SAFE),
        "GitHub classic": "ghp_" + chars(36),
        "GitHub OAuth": "gho_" + chars(36),
        "GitHub fine-grained": "github_pat_" + chars(22) + "_" + chars(59),
        "GitLab": "glpat-" + chars(20, URL_SAFE),
        "Slack bot": f"xoxb-{chars(12, string.digits)}-{chars(12, string.digits)}-{chars(24)}",
        "Stripe": "sk_" + "live_" + chars(24),
        "Stripe webhook": "whsec_" + chars(32),
        "SendGrid": f"SG.{chars(22, URL_SAFE)}.{chars(43, URL_SAFE)}",
        "npm": "npm_" + chars(36),
        "PyPI": "pypi-" + "AgEIcHlwaS5vcmc" + chars(70, URL_SAFE),
        "Docker Hub": "dckr_pat_" + chars(27, URL_SAFE),
        "Hugging Face": "hf_" + chars(34, string.ascii_letters),
        "Groq": "gsk_" + chars(52),
        "DigitalOcean": "dop_v1_" + chars(64, HEX),
        "Shopify": "shpat_" + chars(32, HEX),
        "Vault": "hvs." + chars(95, URL_SAFE),
        "Telegram": chars(10, "123456789") + ":AA" + chars(33, URL_SAFE),
        "Databricks": "dapi" + chars(32, HEX),
        "Postman": f"PMAK-{chars(24, HEX)}-{chars(34, HEX)}",
        "Doppler": "dp.pt." + chars(43),
        "Pulumi": "pul-" + chars(40, HEX),
        "JWT": ".".join([b64(b'{"alg":"HS256"}'), claims, b64(rng.randbytes(32))]),
    }
    placed = {
        "Postgres URL": ("postgres://app:{}@db.internal:5432/app", password()),
        "URL password with an at sign": ("mysql://app:{}@db/app", chars(6) + "@" + chars(8)),
        "Redis URL": ("redis://:{}@cache:6379", chars(14)),
        "Git remote": ("https://{}@git.example.com/a/b.git", chars(40, HEX)),
        "signed URL": ("https://example.com/f?sv=1&sig={}&se=2", chars(44)),
        "Slack webhook": ("https://hooks.slack.com/services/T0A1B2C3D/B0A1B2C3D/{}", chars(24)),
        "Go DSN": ("app:{}@tcp(db:3306)/app", password()),
        "ADO.NET": ("Server=db;User Id=sa;Password={};Encrypt=true", password()),
        "ODBC": ("DRIVER=x;UID=sa;PWD={};", password()),
        "JDBC": ("jdbc:mysql://db/app?user=a&password={}&ssl=true", chars(14)),
        "Azure storage": ("AccountName=a;AccountKey={};", chars(86, ALNUM + "+/") + "=="),
        "AWS secret": ("aws_secret_access_key = {}", chars(40, ALNUM + "+/")),
        "mysql": ("mysql -u root -P3306 -p{} app", password()),
        "mysql, a plain word": (
            "mysql -p{} app",
            "".join(chars(1, "bdkm") + "o" for _ in range(7)),
        ),
        "Markdown": ("**Password:** `{}`", password()),
        "table": ("| password | {} |", password()),
        "default in code": ('getenv("DB_PASSWORD", "{}")', chars(16, string.ascii_letters)),
        "key in Chinese prose": ("我的 API key 是 {}", chars(32, HEX)),
        "sshpass": ("sshpass -p '{}' ssh host", password()),
        "redis-cli": ("redis-cli -h cache -a {} ping", password()),
        "docker login": ("docker login -u me -p {} registry", password()),
        "curl user": ("curl -s -u admin:{} https://example.com", password()),
        "flag": ("deploy --password {} --yes", chars(14, string.ascii_lowercase)),
        "flag with equals": ("deploy --api-key={}", chars(32, HEX)),
        "SQL": ("CREATE USER a IDENTIFIED BY '{}';", password()),
        "netrc": ("machine example.com login me password {}", password()),
        "bearer": ("curl -H 'Authorization: Bearer {}' x", chars(40)),
        "basic": ("Authorization: Basic {}", base64.b64encode(f"me:{chars(13)}".encode()).decode()),
        "key header": ("X-Api-Key: {}", str(uuid.UUID(int=rng.getrandbits(128)))),
        "cookie": ("Cookie: theme=dark; sessionid={}; lang=en", chars(32)),
        "set-cookie": ("Set-Cookie: sid={}; Path=/; HttpOnly", chars(26)),
        "env": ("DB_PASSWORD={}", password()),
        "env of letters": ("export PGPASSWORD={}", chars(14, string.ascii_lowercase)),
        "env of another key": ("MAPS_KEY={}", chars(32, HEX)),
        "env token": ("CI_JOB_TOKEN={}", chars(20)),
        "Rails": ("secret_key_base: {}", chars(64, HEX)),
        "YAML": ("db:\n  password: {}\n  port: 1", chars(12, string.ascii_lowercase)),
        "YAML key": ("api_key: {}", chars(32, HEX)),
        "Kubernetes": ("- name: DB_PASS\n  value: {}", password()),
        "JSON": ('{{"clientSecret": "{}"}}', chars(30)),
        "escaped JSON": ('"{{\\"password\\":\\"{}\\"}}"', password()),
        "passphrase": ('passphrase = "{}"', f"{chars(6)} {chars(6)} {chars(6)}"),
        "typed Python": ('api_key: str = "{}"', chars(24)),
        "XML": ("<password>{}</password>", password()),
        "npmrc": ("//registry.example.com/:_authToken={}", chars(36)),
        "English": ("the password is {} for now", password()),
        "Chinese": ("資料庫密碼是{}", password()),
    }
    keys = {"RSA key": pem("RSA "), "SSH key": pem("OPENSSH "), "key in JSON": pem("", "\\n")}
    return [
        *(Secret(kind, value, value) for kind, value in tokens.items()),
        *(Secret(kind, form.format(value), value) for kind, (form, value) in placed.items()),
        *(Secret(kind, text, body) for kind, (text, body) in keys.items()),
    ]
