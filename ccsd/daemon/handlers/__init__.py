"""What answers each request, a module for each group."""
