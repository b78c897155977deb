"""Benchmarks: the protocols, their results, and the tables and plots that show them."""
