"""Compressed copies that outlive Claude Code's cleanup. See docs/keeping.md."""
