"""Poses as words."""
