"""All knowledge of Claude Code's formats: paths, records, a session's files, the registry."""
