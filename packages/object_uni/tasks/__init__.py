"""The pipeline, one task a file."""
