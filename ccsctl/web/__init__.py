"""The web viewer: a client of the daemon that serves pages to this user alone."""
