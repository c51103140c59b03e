"""The time zone that a value of TZ names. The daemon cannot set TZ for one request."""

import io
import struct
from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo

from ccsd.errors import CcsdError

# zoneinfo reads a POSIX rule such as "CET-1CEST,M3.5.0,M10.5.0/3" only at the end of a zone file.
# This is such a file without transitions: RFC 8536's header and data, once for each version.
_EMPTY_ZONE = 2 * (b"TZif2" + struct.pack(">15x6l", 0, 0, 0, 0, 1, 1) + bytes(7))


def zone_named(name: str | None) -> tzinfo | None:
    """None is the system's zone."""
    if name is None or name.endswith("/etc/localtime"):
        return None
    if not (key := name.removeprefix(":").rpartition("/zoneinfo/")[2]):
        return UTC
    try:
        try:
            return ZoneInfo(key)
        except (KeyError, ValueError, OSError):
            return ZoneInfo.from_file(io.BytesIO(_EMPTY_ZONE + f"\n{key}\n".encode()))
    except ValueError:
        raise CcsdError(f"TZ is {name[:80]!r}, which is no time zone", "bad_request") from None
