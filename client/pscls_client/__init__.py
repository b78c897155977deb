"""A client for the pscls HTTP API."""

from pscls_client.client import Client
from pscls_client.errors import ClientError

__all__ = ["Client", "ClientError"]
