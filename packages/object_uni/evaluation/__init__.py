"""Scoring and showing a finished model."""
