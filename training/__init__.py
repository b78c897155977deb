"""Rebuilds the heads and models that ship in the package."""
