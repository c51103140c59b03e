"""Users' data: journaled moves, the archive, dedupe and kept copies. See docs/storage.md."""
