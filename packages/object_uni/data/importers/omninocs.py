"""OmniNOCS, whose frames are already ours. It has no 2D boxes, so they come from its instance masks."""

import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from scipy.ndimage import find_objects
from tqdm import tqdm

from object_uni.data.importers.poses import cuboid_fields
from object_uni.records import Intrinsics, SceneObject, SceneRecord
from shared.records.files import expecting, map_reporting_all_faults, read_json
from shared.records.images import find_image, image_size
from shared.records.sources import annotation_files, image_folders

_UNKNOWN_REGION = 65535
_FRAME_NUMBER = re.compile(r"[\W_]*(frame)?[\W_]*\d+(\.\w+)?$")


def import_omninocs(source: Path, split: str | None = None, images: Path | None = None) -> list[SceneRecord]:
    return [record for path in annotation_files(source, split, "_metadata.json") for record in _subset(path, images)]


def _subset(path: Path, images: Path | None) -> list[SceneRecord]:
    subset, folders = path.stem.rsplit("_", 2)[0].casefold(), image_folders(path, images)
    maskless = 0

    def record(numbered: tuple[int, dict[str, Any]]) -> SceneRecord:
        nonlocal maskless
        number, frame = numbered
        with expecting(f"{path}: frame {number}", "an OmniNOCS frame"):
            image = find_image(folders, frame["image_name"])
            width, height = image_size(SceneRecord(image=image, objects=[]).named(f"{path}: frame {number}"))
            with Image.open(find_image([path.parent], f"{frame['omninocs_name']}_instances.png")) as stored:
                mask = np.array(stored)
            spans = find_objects(np.where(mask == _UNKNOWN_REGION, 0, mask))
            x_scale, y_scale = width / mask.shape[1], height / mask.shape[0]
            if abs(x_scale / y_scale - 1) > 0.05:
                raise ValueError(f"{image} is {width}×{height}, but its mask is {mask.shape[1]}×{mask.shape[0]}")
            # The intrinsics are those of the full-size picture, which users often extract at another size.
            zoom = x_scale / frame["nocs_image_downscale"]
            zoom = 1 if abs(zoom - 1) < 0.02 else zoom
            intrinsics = Intrinsics(**{name: zoom * frame["intrinsics"][name] for name in Intrinsics.model_fields})
            video = "objectron/" + _FRAME_NUMBER.sub("", frame["image_name"]) if subset == "objectron" else None
            objects = []
            for thing in frame["objects"]:
                index = thing["object_id"] - 1
                if not 0 <= index < len(spans) or spans[index] is None:
                    maskless += 1
                    continue
                rows, columns = spans[index]
                objects.append(
                    SceneObject(
                        category=thing["category"],
                        box=(
                            columns.start * x_scale,
                            rows.start * y_scale,
                            columns.stop * x_scale,
                            rows.stop * y_scale,
                        ),
                        # Ids are promised for one frame only, but a video's sole object cannot be mistaken.
                        instance=video if len(frame["objects"]) == 1 else None,
                        **cuboid_fields(thing["rotation"], np.ravel(thing["translation"]), thing["size"]),
                    )
                )
            return SceneRecord(image=image, source=subset, video=video, intrinsics=intrinsics, objects=objects)

    with expecting(path, "OmniNOCS metadata"):
        records = map_reporting_all_faults(record, enumerate(tqdm(read_json(path), path.name, mininterval=2)))
    if maskless:
        print(f"{path.name}: left out {maskless} objects that have no mask.", file=sys.stderr)
    return records
