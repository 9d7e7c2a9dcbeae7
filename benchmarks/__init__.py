"""Measurements of speed, memory and quality. None of them is part of the installed package."""
