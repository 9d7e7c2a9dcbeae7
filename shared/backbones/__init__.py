"""Diffusion transformers behind one interface. Each family is one file, and nothing outside this package names one."""
