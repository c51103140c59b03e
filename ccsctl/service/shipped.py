"""The top-level folders of the repository that the wheel carries."""

from pathlib import Path

_IN_WHEEL = Path(__file__).parents[1] / "shipped"
ROOT = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2]
