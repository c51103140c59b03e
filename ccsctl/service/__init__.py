"""Setting ccsd up for good, checking it, updating it and taking it away again."""
