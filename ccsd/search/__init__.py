"""The full-text index, queries and snippets. See docs/search.md."""
