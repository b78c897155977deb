"""A client for the pscls HTTP API."""
