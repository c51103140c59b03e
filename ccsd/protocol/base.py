"""The envelope around every request and reply."""

from typing import Any, Generic, TypeVar, get_args

import msgspec

PROTOCOL = 1
LARGEST_REQUEST = 16 << 20

R = TypeVar("R")


class Request(
    msgspec.Struct, Generic[R], tag_field="request", kw_only=True, forbid_unknown_fields=True
):
    """A subclass names its request with `tag=` and its result with the type parameter."""

    protocol: int = PROTOCOL


def result_type(request: type[Request[Any]]) -> Any:
    for ancestor in request.__mro__:
        for base in vars(ancestor).get("__orig_bases__", ()):
            if arguments := get_args(base):
                return arguments[0]
    raise TypeError(f"{request.__name__} names no result")


class Failure(msgspec.Struct):
    code: str
    message: str


class Reply(msgspec.Struct, Generic[R], omit_defaults=True):
    ok: bool
    result: R | None = None
    error: Failure | None = None
