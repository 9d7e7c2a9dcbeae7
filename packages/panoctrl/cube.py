"""A panorama as the six faces of a game engine's cube map."""

from collections.abc import Iterator
from itertools import starmap

from PIL import Image

from panoctrl.canvas import resized
from panoctrl.photos import Picture, open_panorama, with_profile_of
from shared.errors import InputError
from shared.geometry import perspective_views
from shared.records.images import to_pixels

# As Direct3D, OpenGL and Vulkan address them: x right, y up and z ahead, each seen from inside.
FACES_DEG = {"px": (90, 0), "nx": (-90, 0), "py": (0, 90), "ny": (0, -90), "pz": (0, 0), "nz": (180, 0)}
MAX_FACE_PX = 4096


def cube_faces(panorama: Picture, size_px: int | None = None) -> Iterator[Image.Image]:
    """In the order of `FACES_DEG`. By default each is a quarter of the panorama's width, which loses no detail."""
    image = open_panorama(panorama)
    size_px = min(max(image.width // 4, 1), MAX_FACE_PX) if size_px is None else size_px
    if not 1 <= size_px <= MAX_FACE_PX:
        raise InputError(f"a cube's faces are 1 to {MAX_FACE_PX} pixels wide, not {size_px}")
    pixels = to_pixels(resized(image, (4 * size_px, 2 * size_px)) if image.width > 4 * size_px + 3 else image)

    def face(lon_deg: float, lat_deg: float) -> Image.Image:
        view = Image.fromarray(perspective_views(pixels, lon_deg, lat_deg, 90, size_px)[0].permute(1, 2, 0).numpy())
        return with_profile_of(image, view)

    return starmap(face, FACES_DEG.values())
