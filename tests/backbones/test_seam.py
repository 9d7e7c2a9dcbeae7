"""The seam handling on pretrained weights."""

import diffusers
import pytest
import torch
from torch.testing import assert_close

from benchmarks.backbones import FLUX, KLEIN, Scale, random_backbones
from panoctrl.networks.denoiser import PanoDenoiser, PanoTransformerConfig
from shared.backbones.autoencoder import Autoencoder, AutoencoderConfig
from shared.backbones.family import Sizes
from shared.backbones.flux1 import Flux1
from shared.backbones.flux2 import Flux2
from shared.backbones.text import Embedding

# One head a block, which keeps the real rotary frequencies, and the real autoencoder's depth.
NARROW = Scale(24, 64)


def rotary_table(name, family, rows, wrap):
    """(columns, 64) unit complex numbers: what the first block is given for the top row."""
    with random_backbones(NARROW, torch.device("cpu")):
        config = PanoTransformerConfig(name, "transformer", wrap=wrap)
        stock = diffusers.ModelMixin.from_pretrained(name, "transformer")
        sizes = family.sizes(stock)
        denoiser = PanoDenoiser(family, config, Sizes(*sizes), rows)
    seen = []
    denoiser.blocks()[0].register_forward_pre_hook(
        lambda _, __, it: seen.append(it["image_rotary_emb"]), with_kwargs=True
    )
    prompt = Embedding(torch.zeros(1, 1, sizes.text_width), None, torch.zeros(1, sizes.pooled_width))
    with torch.no_grad():
        denoiser.predict(torch.zeros(1, sizes.latent_channels, 2, 4 * rows), torch.ones(1), prompt, lambda _, *it: it)
    return torch.complex(*(part[1:, ::2].double() for part in seen[0]))


@pytest.mark.parametrize("rows", [32, 64])
@pytest.mark.parametrize(("name", "family"), [(FLUX, Flux1()), (KLEIN, Flux2())])
def test_no_rotary_phase_of_pretrained_weights_moves_by_more_than_six_percent(name, family, rows):
    stock, ours, all_rounded = (rotary_table(name, family, rows, wrap) for wrap in (False, "auto", True))
    frequencies, our_frequencies = stock[1].angle(), ours[1].angle()
    stock_phases = torch.arange(2 * rows)[:, None] * frequencies
    assert ((ours / stock).angle().abs() <= 0.06 * stock_phases + 1e-4).all()
    assert not ((all_rounded / stock).angle().abs() <= 0.06 * stock_phases + 1e-4).all()
    assert torch.equal(our_frequencies > 0, frequencies > 0)
    # Each frequency that moved makes whole turns, by the shortest way, and the fastest is among them.
    moved = (our_frequencies - frequencies).abs() > 1e-6
    turns, stock_turns = (it[moved] * rows / torch.pi for it in (our_frequencies, frequencies))
    assert_close(turns, stock_turns.round(), atol=1e-4, rtol=0)
    assert moved[frequencies.argmax()]


@pytest.mark.parametrize(("name", "family"), [(FLUX, Flux1()), (KLEIN, Flux2())])
def test_the_margin_is_as_far_as_the_decoder_sees(name, family):
    with random_backbones(NARROW, torch.device("cpu")):
        autoencoder = Autoencoder(AutoencoderConfig(name, "vae"), family, None)
    assert autoencoder.margin == 18
    # Without the layers that see everything a little, a gradient shows the reach.
    decoder = autoencoder.vae.decoder
    decoder.mid_block.attentions[0] = None
    for part, layer in list(decoder.named_modules()):
        if isinstance(layer, torch.nn.GroupNorm):
            decoder.set_submodule(part, torch.nn.Identity())
    latents = torch.randn(1, autoencoder.channels, 1, 41, dtype=torch.float64, requires_grad=True)
    autoencoder.vae.double().decode(latents).sample[..., 160:168].sum().backward()
    assert latents.grad.abs().sum((0, 1, 2)).nonzero().flatten().tolist() == list(range(20 - 18, 20 + 18 + 1))


@torch.no_grad()
def test_rolled_latents_decode_to_the_same_panorama_where_the_scaling_differs_within_a_patch(hub):
    autoencoder = Autoencoder(AutoencoderConfig(str(hub / "klein"), "vae"), Flux2(), 0)
    autoencoder.vae.decode = lambda unscaled, return_dict: [unscaled]
    latents = torch.randn(4, 8, 16)
    rolled = autoencoder.rolled(latents, autoencoder.stride)
    assert_close(autoencoder.decode(rolled[None]), autoencoder.decode(latents[None]).roll(1, -1))
    assert not torch.allclose(rolled, latents.roll(1, -1), atol=0.01)
