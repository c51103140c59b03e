"""The process: watcher, socket server, workers, and the one table of requests."""
