"""Users' data: journaled moves, the archive, dedupe and deletion. See docs/storage.md."""
