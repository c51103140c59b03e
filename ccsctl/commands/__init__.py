"""The commands, a module for each group. They take all that they need from a Caller."""
