import io
from xml.etree import ElementTree

import pytest
from matplotlib.image import imread

from pscls.classes import colours
from pscls.errors import InputError
from pscls.protein_plot import averaged, elements, plot_protein, pssm_heat_map


def protein(label="all-beta", length=60, **changes):
    return {
        "id": "p1",
        "description": "",
        "length": length,
        "status": "ok",
        "class": label,
        "confidence": 0.8,
        "model": "esm:1",
        "probabilities": {label: 0.8, "small": 0.2},
        "regions": [
            {"start": 1, "end": 20, "class": "disordered"},
            {"start": 21, "end": length, "class": label},
        ],
        "structure": ("CCHHHHCEEE" * length)[:length],
        "structure_confidence": [0.7] * length,
    } | changes


def test_elements_are_the_runs_of_each_state():
    assert elements("HHCEEEHC") == {"helix": [(0, 2), (6, 1)], "strand": [(3, 3)]}


def test_only_a_long_sequence_is_averaged():
    assert averaged([1, 3, 5, 7], 2).tolist() == [2, 6]
    assert averaged([1, 3], 600).tolist() == [1, 3]


def test_regions_have_their_classes_colours():
    picture = plot_protein(protein("membrane"), "svg").decode()
    for label, colour in colours(["membrane", "disordered", "alpha/beta"]).items():
        assert (colour.lower() in picture) == (label != "alpha/beta")


def test_users_text_is_neither_markup_nor_mathematics():
    odd = r"$\nonsense$ <b>--" + "\x07"
    picture = plot_protein(protein(odd, id=odd, description="x" * 5000), "svg")
    assert ElementTree.fromstring(picture).tag.endswith("svg")


def test_a_giant_protein_makes_a_picture_of_the_same_size():
    small, giant = (imread(io.BytesIO(plot_protein(protein(length=n)))) for n in (60, 35_000))
    assert small.shape == giant.shape


def test_a_skipped_record_is_refused_with_its_reason():
    with pytest.raises(InputError, match=r"p1 was skipped.*too short"):
        plot_protein(protein(status="skipped", note="too short"), "png")


def test_the_heat_map_has_a_row_for_each_amino_acid():
    scores = [[0] * 20 for _ in range(3)]
    scores[1][4], scores[2][0] = 9, -9
    pixels = imread(io.BytesIO(pssm_heat_map(scores)))
    redness = pixels[..., 0] - pixels[..., 2]
    assert redness.shape == (20, 3)
    assert redness[4, 1] > 0.2 > abs(redness[0, 0]) > -0.2 > redness[0, 2]
