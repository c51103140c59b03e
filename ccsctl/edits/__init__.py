"""What `blame`, `versions` and `recover` do outside the daemon's data: git, and users' files."""
