import math
import pickle
from itertools import groupby, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pscls.features import FAMILIES
from pscls.features.words import reduce_alphabet
from pscls.methods import Method
from pscls.sequences import AMINO_ACIDS

seeded = settings(derandomize=True, max_examples=40, deadline=None, database=None)


def values(name, profile, **parameters):
    family = FAMILIES[name](**parameters)
    vector = family.compute(profile)
    assert vector.dtype == np.float32
    return dict(zip(family.columns(), vector.tolist(), strict=True))


def close(expected):
    return pytest.approx(expected, rel=1e-5, abs=1e-7)


def test_columns_are_unique_and_families_can_be_sent_to_workers():
    method = Method.named("esm", families=list(FAMILIES))
    assert len(set(method.columns())) == len(method.columns())
    assert pickle.loads(pickle.dumps(method.feature_families())) == method.feature_families()


def test_embedding_passes_through():
    vector = np.arange(len(FAMILIES["embedding"]().columns()), dtype=np.float32)
    assert list(values("embedding", vector).values()) == vector.tolist()


def test_embedding_weights_give_each_block_the_same_variance():
    family = FAMILIES["embedding"]()
    blocks = np.array([name.split(":")[1] for name in family.columns()])
    shares = [(family.weights()[blocks == block] ** 2).sum() for block in set(blocks)]
    assert "structure" in blocks
    assert shares == close([len(blocks) / len(shares)] * len(shares))


def test_pssm_families_by_hand():
    # The logistic of these scores is 1, 0 and 1/2: A reads 1, 0, 1 and R reads 0, 1, 1/2.
    pssm = np.zeros((3, 20), np.int8)
    pssm[:, 0], pssm[:, 1] = (127, -128, 127), (-128, 127, 0)

    gapdpc = values("gapdpc", pssm)
    assert len(gapdpc) == 3600
    assert [gapdpc[f"gapdpc:A-R:{gap}"] for gap in range(3)] == close([1 / 2, 1 / 2, 0])
    assert [gapdpc[f"gapdpc:R-A:{gap}"] for gap in range(3)] == close([1 / 2, 0, 0])
    assert values("gapdpc", pssm, raw_sums=True)["gapdpc:A-R:0"] == close(1)

    aadp = values("aadp-pssm", pssm)
    assert (aadp["aadp-pssm:mean:A"], aadp["aadp-pssm:R-R"]) == close((2 / 3, 1 / 4))

    covariance = values("aac-pssm-ac", pssm)
    assert [covariance[f"aac-pssm-ac:lag{lag}:A"] for lag in (1, 2, 3)] == close([-2 / 9, 1 / 9, 0])


@pytest.mark.parametrize("length", [1, 2, 9, 10, 31])
def test_pssm_families_against_loops(length):
    pssm = np.random.default_rng(length).integers(-9, 12, (length, 20), dtype=np.int8)
    p = [[1 / (1 + math.exp(-score)) for score in row] for row in pssm.tolist()]
    gapdpc, aadp, covariance = {}, {}, {}
    for i, a in enumerate(AMINO_ACIDS):
        mean = sum(row[i] for row in p) / length
        aadp[f"aadp-pssm:mean:{a}"] = covariance[f"aac-pssm-ac:mean:{a}"] = mean
        for lag in range(1, 11):
            terms = [(p[k][i] - mean) * (p[k + lag][i] - mean) for k in range(length - lag)]
            covariance[f"aac-pssm-ac:lag{lag}:{a}"] = sum(terms) / len(terms) if terms else 0
        for j, b in enumerate(AMINO_ACIDS):
            for gap in range(9):
                terms = [p[k][i] * p[k + gap + 1][j] for k in range(length - gap - 1)]
                gapdpc[f"gapdpc:{a}-{b}:{gap}"] = sum(terms) / len(terms) if terms else 0
            aadp[f"aadp-pssm:{a}-{b}"] = gapdpc[f"gapdpc:{a}-{b}:0"]
    assert values("gapdpc", pssm) == close(gapdpc)
    assert values("aadp-pssm", pssm) == close(aadp)
    assert values("aac-pssm-ac", pssm) == close(covariance)


def test_word_families_by_hand():
    content = values("content", "AACAX")
    assert [content[f"content:{word}"] for word in ("A", "AA", "CA", "CC")] == close(
        [3 / 5, 1 / 4, 1 / 4, 0]
    )
    # A repeats after 1, 2 and 6, of which 6 is past t: E = 1, and D = 5/3 - 1.
    assert values("position", "AACADEFGHA")["position:A"] == close(math.sqrt(2 / 3))
    assert reduce_alphabet("ESHFTCISLNEYAMQ") == "EAEIAAIAIEEAAIE"
    assert values("reduced", "ESHFTCISLNEYAMQ")["reduced:content:AI"] == close(3 / 14)


def word_content(sequence, word):
    places = range(len(sequence) - len(word) + 1)
    return sum(sequence.startswith(word, i) for i in places) / len(places) if places else 0


def word_position(sequence, word, t):
    starts = [i for i in range(len(sequence)) if sequence.startswith(word, i)]
    distances = [after - before for before, after in pairwise(starts)]
    shares = {d: distances.count(d) / len(distances) for d in distances if d <= t}
    mean = sum(d * share for d, share in shares.items())
    variance = sum(d * d * share for d, share in shares.items()) - mean**2
    return math.sqrt(max(variance, 0)) / mean if mean else 0


@seeded
@given(st.text("ALKEVX", min_size=1, max_size=80), st.integers(1, 9))
def test_word_families_against_loops(sequence, t):
    found = values("content", sequence) | values("position", sequence, max_distance=t)
    found |= values("reduced", sequence, max_distance=t)
    expected = {}
    for name in found:
        *_, kind, word = name.split(":")
        text = reduce_alphabet(sequence) if name.startswith("reduced") else sequence
        expected[name] = (
            word_content(text, word) if kind == "content" else word_position(text, word, t)
        )
    assert found == close(expected)


def test_structure_by_hand():
    found = values("structure", "EECEHHHCEE")
    expected = {
        "helix:content": 3 / 10,
        "helix:moment1": (5 + 6 + 7) / (10 * 9),
        "helix:moment2": (25 + 36 + 49) / (10 * 9 * 8),
        "strand:longest": 2,
        "strand:longest-share": 2 / 10,
        "strand:mean-length": 5 / 3,
        "alternations": 2 / 10,
        "parallel": 1 / 2,
        "antiparallel": 1 / 2,
    }
    assert {name: found[f"structure:{name}"] for name in expected} == close(expected)


@seeded
@given(st.text("HEC", min_size=1, max_size=60))
def test_structure_against_loops(states):
    n, expected = len(states), []
    segments = [(state, len(list(run))) for state, run in groupby(states)]
    for state in "HEC":
        expected.append(states.count(state) / n)
        for order in 1, 2:
            total = sum(i**order for i in range(1, n + 1) if states[i - 1] == state)
            expected.append(total / math.perm(n, order + 1) if n > order else 0)
        runs = [length for kind, length in segments if kind == state] or [0]
        expected += [max(runs), max(runs) / n, np.mean(runs), np.mean(runs) / n]
    elements = "".join(kind for kind, _ in segments if kind != "C")
    between = elements.split("E")[1:-1]
    expected.append((elements.count("HE") + elements.count("EH")) / n)
    expected.append(sum(gap != "" for gap in between) / len(between) if between else 0)
    expected.append(sum(gap == "" for gap in between) / len(between) if between else 0)
    assert list(values("structure", states).values()) == close(expected)
