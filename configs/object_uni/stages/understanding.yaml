model:
  stage: understanding
