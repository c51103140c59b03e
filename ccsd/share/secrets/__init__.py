"""Finding secrets and erasing them. `finder.py` lists the rules."""
