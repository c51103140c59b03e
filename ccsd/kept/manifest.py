"""What a kept copy holds: the format of `manifest.json`, and a small form of it for memory."""

import json
import marshal
import zlib
from typing import Any

import msgspec
from msgspec.structs import astuple

from ccsd.errors import CcsdError
from ccsd.kept.loss import Loss

FORMAT = 2
_WINDOW = -12  # 4 kB and no header


class KeptFile(msgspec.Struct, frozen=True, gc=False):
    stored: str
    size: int
    crc32: int
    stored_size: int
    mtime_ns: int
    mode: int = 0o600
    # While its session is open, these two show that a file only grew, without reading all of it.
    inode: int = 0
    probe: int = 0
    is_checked: bool = True  # False after such growth, until all of it is compared
    has_left: bool = False  # it was gone while the transcript was still there


class Manifest(msgspec.Struct, kw_only=True, gc=False):
    format: int = FORMAT
    id: str
    folder: str
    files: dict[str, KeptFile] = {}  # by name under the Claude home
    in_place_since: float = 0  # the transcript's ctime when it was last looked at
    checked_at: float = 0
    loss: Loss | None = None
    is_final: bool = False  # it was last brought up to date while its session was closed
    replaced_by: str | None = None
    is_continued: bool = False  # `replaced_by` carries on where this copy ends


class _Format(msgspec.Struct):
    format: int = FORMAT


def read_manifest(path: str) -> Manifest:
    """Raises ValueError if it is damaged."""
    with open(path, "rb", buffering=0) as file:
        content = json.loads(file.read())
    if (found := msgspec.convert(content, _Format).format) == 1:
        content = _from_format_1(content)
    elif found != FORMAT:
        raise CcsdError(
            f"{path.rpartition('/')[0]} has format {found}, which this ccsd cannot read"
        )
    return msgspec.convert(content, Manifest)


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """Format 1 trashed a transcript that seemed to be removed by hand, which was only a guess."""
    loss = content.get("loss")
    if isinstance(loss, dict) and loss.get("cause") == "deleted":
        content["loss"] = loss | {"cause": "unexplained", "is_told": False}
    return content | {"format": FORMAT}


def pack(manifest: Manifest, repeated: bytes) -> bytes:
    """All but its loss. `repeated` is text that it holds, and that `unpack` will be given too."""
    files: Any = {name: astuple(kept) for name, kept in manifest.files.items()}
    values = astuple(msgspec.structs.replace(manifest, files=files, loss=None))
    packer = zlib.compressobj(1, wbits=_WINDOW, memLevel=2, zdict=repeated)
    return packer.compress(marshal.dumps(values)) + packer.flush()


def unpack(packed: bytes, repeated: bytes, loss: Loss | None) -> Manifest:
    values = marshal.loads(zlib.decompressobj(_WINDOW, repeated).decompress(packed))
    manifest = Manifest(**dict(zip(Manifest.__struct_fields__, values, strict=True)))
    files: Any = manifest.files
    manifest.files, manifest.loss = {name: KeptFile(*kept) for name, kept in files.items()}, loss
    return manifest
