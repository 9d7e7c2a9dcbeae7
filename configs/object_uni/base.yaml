model:
  network:
    generator: {own_text: true}
data:
  image_px: ${model.network.image_px}
  language_px: ${model.network.language.image_px}
  crop:
    side_px: ${model.network.anchor.crop.side_px}
    context: ${model.network.anchor.crop.context}
    stretch: ${model.network.anchor.crop.stretch}
