"""Exporting a session for a colleague, and importing one. It runs in ccsctl's process."""
