"""Compressed copies that outlive Claude Code's cleanup."""
