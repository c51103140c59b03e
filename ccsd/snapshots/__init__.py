"""Context snapshots, in the two stores of ctx-save. See docs/snapshots.md."""
