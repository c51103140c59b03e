"""A daemon for Claude Code's session history."""

__version__ = "0.2.0"
