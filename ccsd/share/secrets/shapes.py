"""Secrets that have a shape of their own: prefixed tokens, JWTs and private keys."""

import re
from collections.abc import Iterator

from ccsd.share.secrets.patterns import lazy
from ccsd.share.secrets.text import Found, Text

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
    "JWT": r"eyJ[\w-]{8,2000}+\.[\w-]{8,}+\.[\w.-]*[\w-]",
    "licence key or recovery code": r"(?<!-)(?=[A-Z\d-]*\d[A-Z])(?:[A-Z\d]{4}(?:-[A-Z\d]{4}){3,}"
    r"|[A-Z\d]{5,6}(?:-[A-Z\d]{5,6}){2,})(?![\w-])",
    "API token": r"(?:hf|gsk|r8|shpat|shpss|shpca|do[opr]_v1|lin_api|ntn|sbp)_[^\W_]{28,}"
    r"|(?:xai|pplx)-[^\W_]{30,}|hv[sb]\.[\w-]{24,}|AGE-SECRET-KEY-1[A-Z\d]{50,}",
}
_KINDS = list(_SHAPES)
_TOKEN = lazy(r"(?<![^\W_])(?:" + "|".join(f"({shape})" for shape in _SHAPES.values()) + ")")
_SHORTEST_TOKEN = 16
_WORDS = lazy(r"(?:[_-][a-z]{2,12}){3}\Z|(?i:example|your)")

# Between the lines of a key there may be quotes, `+`, spaces, or a header such as `Proc-Type:`.
_KEY = lazy(
    r"-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"((?:[^\0]{0,100}?[A-Za-z\d+/=]{40,}+)+(?:[^\w\0]{1,20}[A-Za-z\d+/=]+(?=[^\w\0]*--END))?)"
)


def prefixed_tokens(text: Text) -> Iterator[Found]:
    runs = dict.fromkeys(run for _, run in text.runs if len(run) >= _SHORTEST_TOKEN)
    for match in _TOKEN.finditer(" ".join(runs)):
        if match.lastindex and len(set(match[0][-12:])) > 2 and not _WORDS.search(match[0]):
            yield Found(_KINDS[match.lastindex - 1], match[0])


def private_keys(text: Text) -> Iterator[Found]:
    """Line by line, since a key turns up again with line numbers or only in part."""
    for key in _KEY.finditer(text.data):
        for line in re.finditer(r"[A-Za-z\d+/=]{16,}|[A-Za-z\d+/=]{4,}\Z", key[1]):
            yield Found("private key", line[0])
