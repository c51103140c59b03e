"""What runs before a command is relayed. It imports only what Python has loaded already."""
