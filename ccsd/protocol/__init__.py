"""The requests that the socket takes and the results that it gives. See docs/protocol.md."""
