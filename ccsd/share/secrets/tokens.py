"""Secrets that have a shape of their own: prefixed tokens, JWTs and private keys."""

import re
from collections.abc import Iterator

from ccsd.share.secrets.text import Found, Text
from ccsd.share.secrets.values import looks_random

# Looser than the scanner's rules, which want today's exact lengths, checksums and companions.
_SHAPES = {
    "Anthropic key": r"sk-ant-[\w-]{16,}",
    "OpenAI key": r"sk-(?:(?:proj|svcacct|admin|None|or-v1)-[\w-]{16,}|[^\W_]{20,})",
    "AWS key id": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}(?![^\W_])",
    "Alibaba Cloud key id": r"LTAI[^\W_]{12,24}",
    "Tencent Cloud key id": r"AKID[^\W_]{28,40}",
    "Google credential": r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w.-]{20,}",
    "GitHub token": r"gh[pousr]_[^\W_]{20,}|github_pat_\w{20,}",
    "GitLab token": r"gl(?:pat|dt|rt|ptt|cbt)-[\w-]{16,}(?:\.\w\w\.\w+)?",
    "Slack token": r"(?:xox[a-z]|xapp)-[\w-]{12,}",
    "Stripe key": r"[sr]k_(?:live|test)_[^\W_]{12,}|whsec_[^\W_]{20,}",
    "SendGrid key": r"SG\.[\w-]{16,}\.[\w-]{16,}",
    "package registry token": r"npm_[^\W_]{30,}|pypi-[\w-]{40,}|dckr_pat_[\w-]{20,}",
    "Telegram bot token": r"(?:bot)?\d{8,10}:AA[\w-]{30,}",
    "JWT": r"eyJ[\w-]{8,2000}+\.[\w-]{8,}+\.[\w.-]*[\w-]",
    "API token": r"(?:hf|gsk|r8|shpat|shpss|shpca|do[opr]_v1|lin_api|ntn|sbp)_[^\W_]{28,}"
    r"|(?:xai|pplx)-[^\W_]{30,}|hv[sb]\.[\w-]{24,}|AGE-SECRET-KEY-1[A-Z\d]{50,}",
}
_KINDS = list(_SHAPES)
_TOKEN = re.compile(
    (r"(?<![^\W_])(?:" + "|".join(f"({shape})" for shape in _SHAPES.values()) + ")").encode()
)
_AS_RUNS = bytes(97 if re.match(rb"[\w.:-]", bytes([byte])) else 32 for byte in range(256))
_SHORTEST_TOKEN = b"a" * 16

_KEY_EDGE = re.compile(rb"-----(BEGIN|END) [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
# Between the lines of a key there may be line numbers, quotes, `+`, or a file's name.
_KEY_LINES = re.compile(rb"(?:[^\0]{0,100}?[A-Za-z\d+/=]{40,}+)+")
_KEY_LINE = re.compile(rb"[A-Za-z\d+/=]{16,}")
_LONGEST_KEY = 16_000


def prefixed_tokens(text: Text) -> Iterator[Found]:
    for match in _TOKEN.finditer(b" ".join(_long_runs(text.masked))):
        is_filler = len(set(match[0][-12:])) < 3
        if match.lastindex and not is_filler:
            if match[0].isupper() or looks_random(match[0][3:]):
                yield Found(_KINDS[match.lastindex - 1], match[0])


def _long_runs(masked: bytes) -> dict[bytes, None]:
    """The few words that are long enough to hold a token, each once."""
    shape, runs, end = masked.translate(_AS_RUNS) + b" ", dict[bytes, None](), 0
    while (start := shape.find(_SHORTEST_TOKEN, end)) >= 0:
        end = shape.find(b" ", start)
        runs[masked[start:end]] = None
    return runs


def private_keys(text: Text) -> Iterator[Found]:
    """The body, and each line of it, since a key turns up again cut or wrapped differently."""
    edges = list(_KEY_EDGE.finditer(text.masked))
    for before, edge, following in zip([None, *edges], edges, [*edges[1:], None], strict=False):
        if edge[1] == b"BEGIN":
            start = edge.end()
            end = min(following.start() if following else len(text.data), start + _LONGEST_KEY)
            if not (following and _are_one_key(text, edge, following)):
                lines = _KEY_LINES.match(text.data, start, end)
                end = lines.end() if lines else start
        elif before and _are_one_key(text, before, edge):
            continue
        else:
            end = edge.start()
            above = text.data[max(before.end() if before else 0, end - _LONGEST_KEY) : end]
            lines = _KEY_LINES.match(above[::-1])
            start = end - (lines.end() if lines else 0)
        runs = _KEY_LINE.finditer(text.masked, start, end)
        if random_runs := [run for run in runs if looks_random(run[0])]:
            yield Found("private key", text.data[random_runs[0].start() : end].rstrip())
            yield from (Found("private key", run[0]) for run in random_runs)


def _are_one_key(text: Text, first: re.Match[bytes], second: re.Match[bytes]) -> bool:
    return (
        (first[1], second[1]) == (b"BEGIN", b"END")
        and second.start() - first.end() < _LONGEST_KEY
        and text.data.find(b"\0", first.end(), second.start()) < 0
    )
