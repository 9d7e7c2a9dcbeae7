"""Typical proportions and symmetry of object categories."""

# Full extents along front, left and up.
TYPICAL_SIZE_M = {
    "aeroplane": (30.0, 28.0, 9.0),
    "bed": (2.0, 1.5, 1.0),
    "bicycle": (1.75, 0.55, 1.05),
    "boat": (8.0, 2.8, 3.0),
    "bookshelf": (0.45, 1.3, 1.9),
    "bus": (11.0, 2.55, 3.2),
    "car": (4.2, 1.8, 1.5),
    "chair": (0.65, 0.65, 1.15),
    "cow": (2.4, 0.8, 1.5),
    "cup": (0.12, 0.09, 0.09),
    "cereal box": (0.07, 0.2, 0.3),
    "cyclist": (1.75, 0.6, 1.75),
    "dog": (0.9, 0.28, 0.7),
    "door": (0.3, 1.2, 2.15),
    "fan": (1.4, 1.4, 0.4),
    "horse": (2.4, 0.65, 2.0),
    "lamp": (0.65, 0.65, 1.7),
    "laptop": (0.26, 0.34, 0.23),
    "motorbike": (2.1, 0.75, 1.2),
    "person": (0.6, 0.6, 1.75),
    "plant": (0.95, 0.95, 1.4),
    "rug": (1.2, 1.8, 0.05),
    "sofa": (0.9, 2.0, 0.9),
    "table": (0.85, 1.4, 0.78),
    "train": (20.0, 3.0, 4.0),
    "tram": (16.0, 2.5, 3.5),
    "truck": (9.0, 2.5, 3.2),
    "tv": (0.4, 1.4, 1.15),
    "van": (5.0, 1.9, 2.2),
    "window": (0.3, 1.6, 1.3),
}
# Round about their up axis. ImageNet3D gives most of these an azimuth, which is arbitrary.
WITHOUT_FRONT = frozenset(
    {"ashtray", "ball", "baseball bat", "battery", "beaker", "bottle", "bowl", "bowling pin", "bucket", "can", "cone"}
    | {"cooling tower", "erlenmeyer flask", "frisbee", "funnel", "hot air balloon", "hourglass", "jar", "lamp"}
    | {"life buoy", "light bulb", "plant", "plate", "pot", "punching bag", "rug", "shaker", "sombrero", "vase"}
    | {"wine glass"}
)


def typical_size_m(category: str) -> tuple[float, float, float]:
    """A one-metre cube for an unknown category."""
    return TYPICAL_SIZE_M.get(category, (1.0, 1.0, 1.0))
