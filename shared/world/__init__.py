"""The procedural world: seeded rooms and scenes of cuboid parts, with exact labels."""
