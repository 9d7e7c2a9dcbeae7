"""What is kept on disk: model folders, hub downloads and the cache."""
