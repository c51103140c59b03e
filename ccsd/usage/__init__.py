"""Tokens and their cost, from a cache that follows the catalog."""
