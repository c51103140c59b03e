"""One history on several machines, and an encrypted backup of it. See docs/sync.md."""
