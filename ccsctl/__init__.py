"""The command line, the picker and the web viewer: clients of the daemon's socket."""
