"""What `install` and `uninstall` report."""

from typing import Literal

import msgspec


class Report(msgspec.Struct):
    part: str
    outcome: Literal["done", "planned", "skipped", "left", "failed"]
    detail: str
