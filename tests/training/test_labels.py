from training.data import Domain
from training.homology import Hit
from training.labels import MEMBRANE, Part, carried, membrane_bundles, protein_parts

HELIX, LOOP = "LLIVAFLGLAVLIALFVLG", "DKSGERNPQT"
ALPHA, BETA = (
    Domain("alpha", "a.1.1.1", "A:", "A" * 100),
    Domain("beta", "b.1.1.1", "A:", "V" * 100),
)


def hit(domain, bits, start, aligned=100):
    return Hit(domain.id, "protein", 0.4, 1e-9, bits, 0, aligned, start, start + aligned)


def test_the_best_hit_that_covers_its_domain_labels_a_stretch():
    hits = [hit(ALPHA, 50, 10), hit(BETA, 80, 20), hit(ALPHA, 60, 150), hit(BETA, 99, 300, 50)]
    assert carried(hits, {"alpha": ALPHA, "beta": BETA}) == {
        "protein": [Part(20, 120, 1, BETA), Part(150, 250, 0, ALPHA)]
    }


def test_a_bundle_of_helices_is_membrane_but_an_anchor_is_not():
    (bundle,) = membrane_bundles(LOOP * 10 + (HELIX + LOOP) * 4)
    assert bundle[:3] == (100, 100 + 4 * 19 + 3 * 10, MEMBRANE)
    assert membrane_bundles(HELIX + LOOP * 20) == []


def test_short_tails_and_linkers_join_their_domains_and_long_ones_stay_unlabelled():
    parts = protein_parts(LOOP * 40, [Part(140, 240, 1), Part(25, 120, 0)])
    assert [part[:2] for part in parts] == [(0, 130), (130, 240)]
