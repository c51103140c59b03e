"""The terminal picker. See docs/picker.md."""
