"""The protein language model, ESM-2, and the small heads that read its layers."""

from pscls.encoder.encoders import ENCODERS, Encoder
from pscls.encoder.reading import Reading

__all__ = ["ENCODERS", "Encoder", "Reading"]
