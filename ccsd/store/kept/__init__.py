"""Compressed copies that outlive the client's cleanup."""
