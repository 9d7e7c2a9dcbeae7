data:
  image_px: ${model.network.image_px}
  language_px: ${model.network.language.image_px}
  anchor_px: ${model.network.anchor.crop_px}
  anchor_context: ${model.network.anchor.context}
