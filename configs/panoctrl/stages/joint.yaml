model:
  stage: joint
  # The parser has had its own stage, on far more varied text.
  optimizer:
    scales: {parser: 0.03}
  # Eq. 4 sums over objects while Eq. 14 averages over pixels.
  loss: {diffusion: 20}
