"""OmniNOCS, whose frames are already ours. It has no 2D boxes, so they come from its instance masks."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from scipy.ndimage import find_objects

from object_uni.data.importers.poses import blank_record, cuboid_fields
from object_uni.data.importers.videos import extract_frames, frame_name, video_file
from object_uni.records import Intrinsics, SceneObject, SceneRecord
from shared.datasets.left_out import Excluded, LeftOut
from shared.errors import InputError, Unusable
from shared.progress import progress
from shared.records.files import expecting, read_json
from shared.records.guard import note_input
from shared.records.sources import annotation_files, find_image, image_folders

_UNKNOWN_REGION = 65535
_RELEASE = "omninocs_release_"
_VIDEO_FRAME = re.compile(r"(?P<video>.*?)[\W_]*(frame)?[\W_]*(?P<number>\d+)(\.\w+)?")
_HYPERSIM_FRAME = re.compile(r"(?:.*/)?([^/]+)/([^/]+)/frame[._](\d+)")


def import_omninocs(source: Path, split: str | None = None, images: Path | None = None) -> list[SceneRecord]:
    files, left_out = annotation_files(source, split, "_metadata.json", [f"{_RELEASE}*"]), LeftOut()
    return left_out.labelled([record for path in files for record in _subset(path, images, left_out)])


def _picture_names(subset: str, name: str) -> list[str]:
    """`image_name` is an id. These are the names under which its source keeps the picture, and then the id itself."""
    if subset == "objectron" and (frame := _VIDEO_FRAME.fullmatch(name)):
        video, number = frame["video"], int(frame["number"])
        in_omni3d = f"{re.sub('[/-]', '_', video)}_{number:07}"
        return [
            name,
            frame_name(video, number),
            f"frames/{frame_name(video, number)}",
            *(f"{folder}{split}/{in_omni3d}" for folder in ("", "objectron/") for split in ("train", "test")),
        ]
    if subset == "hypersim" and (frame := _HYPERSIM_FRAME.fullmatch(name)):
        return ["{}/images/scene_{}_final_preview/frame.{}.tonemap.jpg".format(*frame.groups()), name]
    if "real275" in subset:
        # Its train and test scenes have the same numbers, so an id that names its split looks there first.
        scene = "/".join(name.split("/")[-2:])
        in_split = [f"real_{split}/{scene}_color" for split in ("train", "test") if split in name]
        return [*in_split, f"{name}_color", f"{scene}_color", name]
    return [name]


def _extract_missing(names: list[str], folders: list[Path], left_out: LeftOut) -> None:
    """Objectron is released as videos. The frames that OmniNOCS names go to `frames/`, beside `videos/`."""
    wanted: dict[tuple[Path, str], list[int]] = defaultdict(list)
    roots = [folder for folder in folders if (folder / "videos").is_dir()]
    for name in progress(names if roots else [], "Looking for frames"):
        if frame := _VIDEO_FRAME.fullmatch(name):
            try:
                find_image(folders, *_picture_names("objectron", name))
            except InputError:
                for root in [root for root in roots if video_file(root, frame["video"]).is_file()][:1]:
                    wanted[root, frame["video"]].append(int(frame["number"]))
    for (root, video), numbers in progress(wanted.items(), "Extracting", unit=" videos"):
        with left_out.trying("videos", video_file(root, video), "a video"):
            extract_frames(root, video, numbers, root / "frames")


def _subset(path: Path, images: Path | None, left_out: LeftOut) -> list[SceneRecord]:
    subset = path.stem.removesuffix("_metadata").rpartition("_")[0] or path.resolve().parent.name.removeprefix(_RELEASE)
    subset, records = subset.casefold(), []
    folders = image_folders(path, None)
    if images or path.resolve().parent.name.startswith(_RELEASE):
        root = images or path.resolve().parent.parent
        folders = [root, *sorted(filter(Path.is_dir, root.iterdir())), *([] if images else folders)]
    with expecting(path, "OmniNOCS metadata"):
        frames = list(map(dict, read_json(path)))
    if subset == "objectron":
        _extract_missing([str(frame.get("image_name")) for frame in frames], folders, left_out)
    for number, frame in enumerate(progress(frames, path.name, unit=" frames")):
        place = f"{path}: frame {number}"
        with left_out.trying("images", place, "an OmniNOCS frame"):
            record = blank_record(find_image(folders, *_picture_names(subset, frame["image_name"])), subset)
            mask = find_image([path.parent], f"{frame['omninocs_name']}_instances.png")
            records.append(_labelled(record, frame, mask, left_out, place))
    return records


def _labelled(record: SceneRecord, frame: dict[str, Any], masks: Path, left_out: LeftOut, place: str) -> SceneRecord:
    try:
        with Image.open(note_input(masks)) as stored:
            mask = np.array(stored)
    except OSError as error:
        raise Unusable(f"cannot read mask {masks}: {error}", "unreadable") from error
    spans, (width, height) = find_objects(np.where(mask == _UNKNOWN_REGION, 0, mask)), record.size_px
    x_scale, y_scale = width / mask.shape[1], height / mask.shape[0]
    if abs(x_scale / y_scale - 1) > 0.05:
        shapes = f"{record.image} is {width}×{height}, but its mask is {mask.shape[1]}×{mask.shape[0]}"
        raise Unusable(shapes, "labelled in another shape")
    # The intrinsics are those of the full-size picture, which users often extract at another size.
    zoom = x_scale / frame["nocs_image_downscale"]
    zoom = 1 if abs(zoom - 1) < 0.02 else zoom
    record.intrinsics = Intrinsics(**{name: zoom * frame["intrinsics"][name] for name in Intrinsics.model_fields})
    if record.source == "objectron" and (in_video := _VIDEO_FRAME.fullmatch(frame["image_name"])):
        record.video = f"objectron/{in_video['video']}"
    for number, thing in enumerate(frame["objects"]):
        with left_out.trying("objects", f"{place}: objects.{number}", "an OmniNOCS object"):
            index = thing["object_id"] - 1
            if not 0 <= index < len(spans) or spans[index] is None:
                raise Excluded("no mask")
            rows, columns = spans[index]
            record.objects.append(
                SceneObject(
                    category=thing["category"],
                    box=(columns.start * x_scale, rows.start * y_scale, columns.stop * x_scale, rows.stop * y_scale),
                    # Ids are promised for one frame only, but a video's sole object cannot be mistaken.
                    instance=record.video if len(frame["objects"]) == 1 else None,
                    **cuboid_fields(thing["rotation"], np.ravel(thing["translation"]), thing["size"]),
                )
            )
    return record
