"""Every sort of password that people choose, in every place where they put one."""

import random
import string

import pytest

from ccsd.share.secrets.eraser import Eraser
from ccsd.share.secrets.finder import Finder

QUOTED = [
    'password = "{}"',
    '{{"db_password": "{}"}}',
    "password: '{}'",
    "export DB_PASS='{}'",
    "tool --password '{}' go",
    "mysql -u root -p'{}' app",
    "sshpass -p '{}' ssh host",
    "curl -u 'me:{}' host",
    "redis-cli -a '{}' ping",
    "ALTER USER a WITH PASSWORD '{}';",
    "CREATE USER a IDENTIFIED BY '{}';",
    "define('DB_PASSWORD', '{}');",
    "<password>{}</password>",
    "get(url, auth=('me', '{}'))",
    "smtp = {{ user: 'me', pass: '{}' }}",
    "curl " + "-H 'Accept: text/plain' " * 20 + "-u 'me:{}' host",
]
BARE = [
    "DB_PASSWORD={}\nPORT=1",
    "db:\n  password: {}\n  port: 1",
    "  MYSQL_ROOT_PASSWORD: {} # mine",
    "[db]\npassword = {}\nport = 1",
    "spring.datasource.password={}",
    "host=db user=a password={} dbname=b",
    "Server=db;Uid=a;Pwd={};Encrypt=true",
    "postgres://app:{}@db:5432/app",
    "https://me@example.com:{}@git.example.com/a.git",
    "Authorization: Bearer {}",
    '{{"Authorization": "Token {}"}}',
    "Proxy-Authorization: Basic {}",
    "X-Api-Key: {}",
    "Cookie: sid={}; theme=dark",
    "mysql -uroot -p{} app",
    "mysqldump --password={} app",
    "sshpass -p {} ssh -p 2222 host",
    "docker login -u me -p {} registry",
    "curl --user me:{} host",
    "machine example.com login me password {}",
    "密碼：{}，謝謝",
    "DB_PASSWORD=${{DB_PASSWORD:-{}}}",
]


def passwords(rng):
    def chars(alphabet, length):
        return "".join(rng.choices(alphabet, k=length))

    def word(syllables=4):
        return "".join(chars("bdfglmnrt", 1) + chars("aeiou", 1) for _ in range(syllables))

    def noise():
        return "".join(chars(string.ascii_letters, 2) + chars("23456789", 1) for _ in range(2))

    return {
        "pin": chars("123456789", 4),
        "digits": chars("123456789", 9),
        "word": word(),
        "capitalised": word().title(),
        "word and year": word().title() + chars("123456789", 4) + "!",
        "dashed words": f"{word(2)}-{word(3)}",
        "short": noise(),
        **{f"{symbol} inside": noise() + symbol + noise() for symbol in "!#$%&()*+,/:<=>?@[]^{|}~"},
        **{f"{symbol} first": symbol + noise() + noise() for symbol in "!#$%&(*<@[{"},
        "spaces": f"{word(2)} {word(3)} {word(2)}",
        "spaces and a keyword": f"{word(2)} secret {word(3)}",
        "accents": f"{word(2)}ñ{noise()}é{noise()}",
    }


def survivors(scanner, seed):
    rng, cases = random.Random(seed), []
    for form in QUOTED + BARE:
        cases += [
            (form, kind, value)
            for kind, value in passwords(rng).items()
            if (form in QUOTED or " " not in value) and not ("<" in form and "<" in value)
        ]
    finder = Finder(scanner)
    for form, _, value in cases:
        finder.read(form.format(value))
    eraser = Eraser(finder.finish())
    for form, kind, value in cases:
        text = eraser.erase(form.format(value), "", [])
        pieces = (value[i : i + 4] for i in range(len(value) - 3))
        if any(piece in text and piece not in form for piece in pieces):
            yield form, kind, text


@pytest.mark.parametrize("seed", range(3))
def test_any_password_goes_from_any_place(scanner, seed):
    assert list(survivors(scanner, seed)) == []
