"""Objectron's videos and protocol buffers. Frames are extracted once, as upright JPEGs."""

from functools import cache
from pathlib import Path
from typing import Any

import av
import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError
from PIL import Image
from tqdm import tqdm

from object_uni.data.importers.poses import cuboid_fields
from object_uni.layout import framed
from object_uni.records import Intrinsics, SceneObject, SceneRecord
from shared.errors import InputError
from shared.records.files import expecting, map_reporting_all_faults, read_text
from shared.records.images import image_size, save_image

FRAME_STRIDE = 20

# The fields that are needed, as (name, number, type). `[]` marks a repeated one.
_MESSAGES = {
    "Sequence": [("objects", 1, "Object[]"), ("frame_annotations", 2, "Frame[]")],
    "Object": [("id", 1, "int32"), ("rotation", 4, "float[]"), ("translation", 5, "float[]"), ("scale", 6, "float[]")],
    "Frame": [("frame_id", 1, "int32"), ("camera", 3, "Camera")],
    "Camera": [("projection_matrix", 8, "float[]"), ("view_matrix", 9, "float[]")],
}
# Poses are in landscape OpenGL axes, while the frames are portrait.
_TO_PORTRAIT_OPENCV = np.array([[0, 1, 0], [1, 0, 0], [0, 0, -1]])


@cache
def _sequence_class() -> Any:
    kinds = descriptor_pb2.FieldDescriptorProto
    schema = descriptor_pb2.FileDescriptorProto(name="objectron.proto", syntax="proto3")
    for message_name, fields in _MESSAGES.items():
        message = schema.message_type.add(name=message_name)
        for name, number, kind in fields:
            label, kind = kinds.LABEL_REPEATED if kind.endswith("[]") else kinds.LABEL_OPTIONAL, kind.rstrip("[]")
            typed = {"type_name": kind} if kind in _MESSAGES else {"type": f"TYPE_{kind.upper()}"}
            message.field.add(name=name, number=number, label=label, **typed)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(schema)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Sequence"))


def _extract_frames(video: Path, paths: dict[int, Path]) -> None:
    missing = {number for number, path in paths.items() if not path.exists()}
    if not missing:
        return
    with av.open(str(video)) as container:
        for number, frame in enumerate(container.decode(video=0)):
            if number in missing:
                image: Image.Image = frame.to_image()
                save_image(image.rotate(frame.rotation, expand=True), paths[number])
                missing.remove(number)
            if not missing:
                return
    raise InputError(f"{video} ends before frame {min(missing)}, which its annotation describes")


def _frame_record(sequence: Any, frame: Any, image: Path, video: str) -> SceneRecord:
    record = SceneRecord(image=image, source="objectron", video=f"objectron/{video}", objects=[]).named(image)
    width, height = image_size(record)
    if width > height:
        raise InputError(f"{image} is landscape, but Objectron's poses are for portrait frames")
    view, projection = (np.reshape(part, (4, 4)) for part in (frame.camera.view_matrix, frame.camera.projection_matrix))
    record.intrinsics = Intrinsics(
        fx=projection[1, 1] * width / 2,
        fy=projection[0, 0] * height / 2,
        cx=(1 - projection[1, 2]) * width / 2,
        cy=(1 - projection[0, 2]) * height / 2,
    )
    objects = []
    for thing in sequence.objects:
        # An object's own axes are left, up, front.
        matrix = (_TO_PORTRAIT_OPENCV @ view[:3, :3] @ np.reshape(thing.rotation, (3, 3)))[:, [2, 0, 1]]
        location = _TO_PORTRAIT_OPENCV @ (view @ [*thing.translation, 1])[:3]
        x, y = location[:2] / location[2] * (record.intrinsics.fx, record.intrinsics.fy)
        if location[2] > 0 and 0 <= x + record.intrinsics.cx < width and 0 <= y + record.intrinsics.cy < height:
            pose = cuboid_fields(matrix, location, np.array(thing.scale)[[2, 0, 1]])
            # The folder names the class: the stored category is sometimes wrong.
            objects.append(SceneObject(category=video.split("/")[0], instance=f"objectron/{video}/{thing.id}", **pose))
    return framed(record.model_copy(update={"objects": objects}))


def import_objectron(source: Path, split: str | None = None, images: Path | None = None) -> list[SceneRecord]:
    """Every 20th frame, with the objects whose centres are in view. Frames go to `images`, or to `frames/`."""
    root = source / "annotations"
    videos = sorted(path.relative_to(root).with_suffix("").as_posix() for path in root.glob("*/*/[!.]*.pbdata"))
    if split:
        listed = {
            name for path in (source / "index").glob(f"*_annotations_{split}") for name in read_text(path).split()
        }
        videos = [video for video in videos if video in listed]
    if not videos:
        raise InputError(
            f"{source} holds no annotations/CLASS/BATCH/N.pbdata" + (f" that index/*_{split} names" if split else "")
        )

    def records(video: str) -> list[SceneRecord]:
        annotation = root / f"{video}.pbdata"
        try:
            with expecting(annotation, "an Objectron sequence"):
                sequence = _sequence_class().FromString(annotation.read_bytes())
                frames = [frame for frame in sequence.frame_annotations if frame.frame_id % FRAME_STRIDE == 0]
                paths = {it.frame_id: (images or source / "frames") / video / f"{it.frame_id:06}.jpg" for it in frames}
                _extract_frames(source / "videos" / video / "video.MOV", paths)
                return [_frame_record(sequence, frame, paths[frame.frame_id], video) for frame in frames]
        except (DecodeError, av.FFmpegError) as error:
            raise InputError(f"{annotation}, or its video, cannot be read: {error}") from error

    return [record for video in map_reporting_all_faults(records, tqdm(videos, "Extracting")) for record in video]
