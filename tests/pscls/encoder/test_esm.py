"""The int8 graph against a plain ESM-2, and that against the authors' own, where installed."""

import numpy as np
import onnx
import pytest
from safetensors.numpy import load_file
from scipy.special import erf, softmax

from pscls.encoder import ENCODERS
from pscls.encoder.checkpoints import ESM2_35M
from pscls.encoder.tokens import tokenize

HEADS = 20


def normalise(x):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)


def plain_esm(checkpoint, sequence, depth):
    """The states before and after each layer, and the logits, in float32."""
    weights = load_file(checkpoint.weights())
    embeddings = weights["esm.embeddings.word_embeddings.weight"]

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        return normalise(x) * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def gelu(x):
        return x * (1 + erf(x / 2**0.5)) / 2

    def rotate(x, frequencies):
        angles = np.arange(x.shape[1], dtype=np.float32)[:, None] * np.tile(frequencies, 2)
        first, second = np.split(x, 2, axis=-1)
        return x * np.cos(angles) + np.concatenate([-second, first], axis=-1) * np.sin(angles)

    states = [embeddings[tokenize(sequence)] * 0.88]
    for index in range(depth):
        x, layer = states[-1], f"esm.encoder.layer.{index}"
        y = norm(x, f"{layer}.attention.LayerNorm")
        query, key, value = (
            linear(y, f"{layer}.attention.self.{name}").reshape(len(x), HEADS, -1).swapaxes(0, 1)
            for name in ("query", "key", "value")
        )
        frequencies = weights[f"{layer}.attention.self.rotary_embeddings.inv_freq"]
        scores = rotate(query, frequencies) @ rotate(key, frequencies).mT / key.shape[-1] ** 0.5
        mixed = (softmax(scores, axis=-1) @ value).swapaxes(0, 1).reshape(x.shape)
        x = x + linear(mixed, f"{layer}.attention.output.dense")
        y = gelu(linear(norm(x, f"{layer}.LayerNorm"), f"{layer}.intermediate.dense"))
        states.append(x + linear(y, f"{layer}.output.dense"))
    y = gelu(linear(norm(states[-1], "esm.encoder.emb_layer_norm_after"), "lm_head.dense"))
    logits = norm(y, "lm_head.layer_norm") @ embeddings.T + weights["lm_head.bias"]
    return np.array(states)[:, 1:-1], logits[1:-1]


def correlations(ours, theirs):
    """For each residue, after taking out what all residues share."""
    ours, theirs = ours - theirs.mean(0), theirs - theirs.mean(0)
    return (ours * theirs).sum(1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)


@pytest.mark.parametrize("name", ENCODERS)
def test_int8_outputs_follow_the_plain_model(name, proteins):
    backbone, sequence = ENCODERS[name].backbone, proteins["LYSC"]
    states, logits = plain_esm(backbone.checkpoint, sequence, max(backbone.layers))
    expected = [np.hstack([normalise(states[layer]) for layer in backbone.layers])]
    expected += [logits] if max(backbone.layers) == backbone.checkpoint.depth else []
    for ours, theirs in zip(backbone.read(sequence), expected, strict=True):
        assert correlations(ours, theirs).mean() > 0.985
        assert correlations(ours, theirs).min() > 0.9


def test_the_plain_model_is_that_of_transformers():
    transformers = pytest.importorskip("transformers", reason="it needs the training extra")
    source = {"pretrained_model_name_or_path": ESM2_35M.repository, "revision": ESM2_35M.revision}
    sequence = "MKTAYIAKQRQISFVKSHFSRQXLEERLGLIEVQAPILSRVGDGTQDNLSGAECNWH"
    tokens = transformers.AutoTokenizer.from_pretrained(**source)(sequence, return_tensors="pt")
    theirs = transformers.EsmForMaskedLM.from_pretrained(**source)(
        **tokens, output_hidden_states=True
    )
    states, logits = plain_esm(ESM2_35M, sequence, ESM2_35M.depth)
    assert tokenize(sequence).tolist() == tokens["input_ids"][0].tolist()
    np.testing.assert_allclose(states[6], theirs.hidden_states[6][0, 1:-1].detach(), atol=0.02)
    np.testing.assert_allclose(logits, theirs.logits[0, 1:-1].detach(), atol=0.02)


def test_no_sum_of_two_products_can_saturate_without_vnni():
    encoder = ENCODERS["fast"]
    for network in encoder.backbone, encoder.structure_head, encoder.region_head:
        constants = onnx.load(network.cached_file()).graph.initializer
        arrays = [onnx.numpy_helper.to_array(constant) for constant in constants]
        largest = max(np.abs(array.astype(int)).max() for array in arrays if array.dtype == np.int8)
        assert 2 * 255 * largest < 2**15
