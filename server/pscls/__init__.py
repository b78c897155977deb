"""The science of pscls as a plain library: no Flask, no SQL."""

__version__ = "0.1.0"
