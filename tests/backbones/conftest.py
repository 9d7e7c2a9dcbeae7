import pytest
from recipes import build_network


@pytest.fixture
def on_family(hub):
    """Either model's `paper` recipe in float32, moved to the stand-in of that name."""

    def build(package, family, *changes):
        within = "" if package == "panoctrl" else "generator."
        settings = [f"{part}.pretrained={hub / family}" for part in (f"{within}transformer", "autoencoder", "flow")]
        settings += [f"{within}text.{part}.pretrained=null" for part in ("t5", "clip")]
        parts = [f"{within}{part}" for part in ("transformer", "text.t5", "text.clip")]
        settings += [f"{part}.dtype=float32" for part in parts + ["language"] * (package == "object_uni")]
        return build_network(hub, package, "paper", *settings, *changes)

    return build
