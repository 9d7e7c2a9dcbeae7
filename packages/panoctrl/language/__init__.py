"""Writing directional captions, which is all that the parser learns language from."""
