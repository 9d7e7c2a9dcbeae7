model:
  stage: faed
