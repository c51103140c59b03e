"""From code to the conversation that wrote it, and the versions of files that sessions saw."""
