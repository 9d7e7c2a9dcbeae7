# The paper recipe with every departure switched off. A row of the `cnocs` ablation applies the same changes to any recipe.
extends: paper
all_stages:
  model:
    network:
      turn_in_place: false
      language: {geometry_tokens: false, lines_follow_poses: false}
      anchor:
        crop: {side_px: 518, stretch: false, context: 0}
        grid: 1
        heads_read: hidden
        categorise: false
        harmonics: 0
        flipped_share: 0
        mirror_average: false
        calibrate: false
        blocks: null
        earlier_blocks: []
        int8_products: false
        tuned_blocks: 0
        dropout: 0
      generator:
        transformer: {coarse_blocks: null}
        own_text: false
        cnocs: reference
        label_width: 0
        paint_width: 0
      flow: {stride: 1}
  data: {variants: 1, invented_share: 0, described_share: 1, caption_dropout: 0, keep_generating: false}
stages:
  understanding:
    model:
      loss: {uniform_without_front: false}
