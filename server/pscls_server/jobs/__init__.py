"""Doing the work: jobs are rows, worked in chunks that commit as they finish."""
