model:
  stage: generation
