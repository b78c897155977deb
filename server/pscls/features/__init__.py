"""Feature families: from a sequence or one of its profiles to a vector of fixed length."""

from pscls.features.embedding import Embedding
from pscls.features.family import Family
from pscls.features.pssm import AacPssmAc, AadpPssm, GapDPC
from pscls.features.structure import Structure
from pscls.features.words import Content, Position, Reduced

__all__ = ["FAMILIES", "Family"]

_REGISTERED: tuple[type[Family], ...] = (
    GapDPC,
    AadpPssm,
    AacPssmAc,
    Content,
    Position,
    Reduced,
    Structure,
    Embedding,
)
FAMILIES = {family.name: family for family in _REGISTERED}
