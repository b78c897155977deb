import numpy as np
import pytest
from safetensors.numpy import save_file

from pscls.encoder import networks, runtime

torch = pytest.importorskip("torch", reason="it needs the training extra")


def test_the_shipped_graph_computes_what_was_trained(tmp_path, monkeypatch):
    from training.head import Head

    torch.manual_seed(0)
    trained, states = Head(inputs=32, width=16, depth=3, outputs=4).eval(), torch.randn(1, 50, 32)
    save_file({k: v.half().numpy() for k, v in trained.state_dict().items()}, tmp_path / "head")
    monkeypatch.setattr(networks.Head, "path", tmp_path / "head")
    monkeypatch.setattr(runtime, "user_cache_path", lambda name: tmp_path)

    (logits,) = networks.Head("trial").run(states[0].numpy())
    np.testing.assert_allclose(logits, trained(states, torch.ones(1))[0].detach(), atol=0.03)
