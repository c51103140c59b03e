"""What sessions exist, in memory: titles, lineage, liveness, resolving a reference."""
