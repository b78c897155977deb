import gzip
import json
import pickle
import random
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from pscls.errors import InputError, SetupError
from pscls.profiles.blosum import blosum62_rows
from pscls.profiles.search import MMseqs, PsiBlast, SearchDatabase, register_database
from pscls.sequences import AMINO_ACIDS

pytestmark = pytest.mark.skipif(
    not (shutil.which("psiblast") and shutil.which("mmseqs")),
    reason="PSI-BLAST or MMseqs2 is not installed",
)

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
STRANGER = "WWHHCCWWHHCC"
PLANTED = 30


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    """Relatives of ubiquitin that all have W where it has I."""
    folder = tmp_path_factory.mktemp("search") / "with spaces"
    rng = random.Random(0)
    text = ""
    for _ in range(20):
        relative = [rng.choice(AMINO_ACIDS) if rng.random() < 0.25 else r for r in UBIQUITIN]
        relative[PLANTED - 1] = "W"
        text += f">same id\n{''.join(relative)}\n"
    (source := folder.parent / "family").write_bytes(gzip.compress(text.encode()))
    return register_database("family", source, folder)


@pytest.mark.parametrize("program", [PsiBlast, MMseqs])
def test_profiles_learn_from_relatives_whatever_the_batch(database, program):
    search = pickle.loads(pickle.dumps(program(database)))
    masked = UBIQUITIN[:10] + "X" + UBIQUITIN[11:60]
    stranger, other, found = search.profiles([STRANGER, masked, UBIQUITIN], threads=2)
    assert (stranger.hits, other.hits, found.hits) == (False, True, True)
    assert (stranger.scores == blosum62_rows(STRANGER)).all()
    assert (other.scores.shape, found.scores.dtype) == ((60, 20), np.int8)
    best = "".join(AMINO_ACIDS[column] for column in found.scores.argmax(axis=1))
    assert best[PLANTED - 1] == "W"
    assert sum(map(str.__eq__, best, UBIQUITIN)) > 65
    assert (search.profiles([UBIQUITIN])[0].scores == found.scores).all()


def test_blosum62():
    matrix = blosum62_rows(AMINO_ACIDS)
    assert (matrix == matrix.T).all()
    assert matrix[AMINO_ACIDS.index("W"), AMINO_ACIDS.index("W")] == 11


def test_a_recipe_names_the_program_and_the_content(database):
    assert (database.sequences, database.residues) == (20, 20 * 76)
    assert SearchDatabase.from_dict(json.loads(json.dumps(database.to_dict()))) == database
    key = PsiBlast(database).recipe().key
    assert key == PsiBlast(replace(database, name="moved", blast="elsewhere")).recipe().key
    assert key != PsiBlast(replace(database, checksum="other")).recipe().key
    assert key != MMseqs(database).recipe().key


def test_an_existing_blast_database_is_used_in_place(database, examples, tmp_path):
    theirs = shutil.copytree(database.folder, tmp_path / "theirs")
    existing = register_database("nr", theirs / "blast", tmp_path / "ours")
    assert existing == register_database("nr", theirs / "blast.pin", tmp_path / "ours")
    assert existing.sequences == 20 and not (tmp_path / "ours").exists()
    existing.remove_files()
    assert PsiBlast(existing).profiles([UBIQUITIN])[0].hits
    with pytest.raises(SetupError, match="'nr' was not built for MMseqs2"):
        MMseqs(existing).profiles([UBIQUITIN])

    update = register_database("update", examples / "proteins.fasta", tmp_path)
    shutil.copytree(update.folder, theirs, dirs_exist_ok=True)
    with pytest.raises(SetupError, match="has changed"):
        PsiBlast(existing).profiles([UBIQUITIN])


@pytest.mark.parametrize("program", [PsiBlast, MMseqs])
def test_a_database_whose_files_are_gone(examples, tmp_path, program):
    gone = register_database("gone", examples / "proteins.fasta", tmp_path)
    gone.remove_files()
    assert not Path(gone.folder).exists()
    with pytest.raises(SetupError, match="failed"):
        program(gone).profiles([UBIQUITIN])


@pytest.mark.parametrize("file", ["refuse_dna.fasta", "refuse_truncated.fasta.gz", "missing"])
def test_a_refused_source_leaves_nothing(inputs, tmp_path, file):
    with pytest.raises(InputError, match=file):
        register_database("bad", inputs / file, tmp_path)
    assert not list(tmp_path.iterdir())
