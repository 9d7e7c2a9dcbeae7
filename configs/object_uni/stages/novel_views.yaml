model:
  stage: novel_views
