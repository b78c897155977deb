"""The stated limits on input. Past one, a reader raises `LimitError` without reading further."""

MAX_UPLOAD_BYTES = 1 << 30
MAX_DECOMPRESSED_BYTES = 2 << 30
MAX_RECORDS = 2_000_000
"""Records in one submission."""

MIN_SEQUENCE_LENGTH = 10
MAX_SEQUENCE_LENGTH = 100_000
"""A sequence outside these lengths is a skipped record, not an error."""

MAX_HEADER_LENGTH = 65_536
MAX_RECORD_CHARACTERS = 10_000_000
"""Characters in one line or FASTA record: the most that a reader holds at once."""

MAX_DATASET_ENTRIES = 200_000
MAX_DATASET_BYTES = 256 << 20
"""A dataset or its label table, after decompression. These are read into memory."""
MAX_WORKBOOK_BYTES = 128 << 20
MAX_TABLE_CELLS = 10_000_000

MAX_ARCHIVE_FILES = 200_000
MAX_PROFILE_BYTES = 32 << 20
"""One file in a zip of profiles, after decompression. The PSSM of the longest sequence is 19 MB."""
