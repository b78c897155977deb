"""Per-residue descriptions of a sequence: PSSMs, secondary structure and regions."""
