"""Objectron's videos and protocol buffers."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from object_uni.data.importers.poses import blank_record, cuboid_fields
from object_uni.data.importers.videos import extract_frames, frame_name
from object_uni.layout import framed_object
from object_uni.records import Intrinsics, SceneObject, SceneRecord
from shared.datasets.left_out import Excluded, LeftOut
from shared.errors import InputError, Unusable
from shared.progress import progress
from shared.records.files import read_text
from shared.records.guard import note_input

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


def _frame_record(sequence: Any, frame: Any, image: Path, video: str, left_out: LeftOut) -> SceneRecord:
    record = blank_record(image, "objectron")
    record.video, (width, height) = f"objectron/{video}", record.size_px
    if width > height:
        raise Unusable(f"{image} is landscape, but Objectron's poses are for portrait frames", "landscape")
    view, projection = (np.reshape(part, (4, 4)) for part in (frame.camera.view_matrix, frame.camera.projection_matrix))
    camera = record.intrinsics = Intrinsics(
        fx=projection[1, 1] * width / 2,
        fy=projection[0, 0] * height / 2,
        cx=(1 - projection[1, 2]) * width / 2,
        cy=(1 - projection[0, 2]) * height / 2,
    )
    for thing in sequence.objects:
        with left_out.trying("objects", f"{image}: object {thing.id}", "an Objectron object"):
            # An object's own axes are left, up, front.
            matrix = (_TO_PORTRAIT_OPENCV @ view[:3, :3] @ np.reshape(thing.rotation, (3, 3)))[:, [2, 0, 1]]
            x, y, z = _TO_PORTRAIT_OPENCV @ (view @ [*thing.translation, 1])[:3]
            if not (
                z > 0 and 0 <= x / z * camera.fx + camera.cx < width and 0 <= y / z * camera.fy + camera.cy < height
            ):
                raise Excluded("centres out of view")
            pose = cuboid_fields(matrix, [x, y, z], np.array(thing.scale)[[2, 0, 1]])
            # The folder names the class: the stored category is sometimes wrong.
            found = SceneObject(category=video.split("/")[0], instance=f"{record.video}/{thing.id}", **pose)
            record.objects.append(framed_object(found, record))
    return record


def _sequence(annotation: Path) -> Any:
    try:
        return _sequence_class().FromString(note_input(annotation).read_bytes())
    except DecodeError as error:
        raise Unusable(f"{annotation} cannot be read: {error}", "unreadable") from error


def import_objectron(source: Path, split: str | None = None, images: Path | None = None) -> list[SceneRecord]:
    """Every 20th frame, with the objects whose centres are in view. Frames go to `images`, or to `frames/`."""
    root, folder = source / "annotations", images or source / "frames"
    videos = sorted(path.relative_to(root).with_suffix("").as_posix() for path in root.glob("*/*/[!.]*.pbdata"))
    if split:
        lists = (path for index in ("index", "v1/index") for path in (source / index).glob(f"*_annotations_{split}"))
        listed = {name for path in lists for name in read_text(path).split()}
        videos = [video for video in videos if video in listed]
    if not videos:
        raise InputError(
            f"{source} holds no annotations/CLASS/BATCH/N.pbdata"
            + (f" that index/*_{split} or v1/index/*_{split} names" if split else "")
        )
    left_out, records = LeftOut(), []
    for video in progress(videos, "Extracting", unit=" videos"):
        annotation = root / f"{video}.pbdata"
        with left_out.trying("videos", annotation, "an Objectron sequence"):
            sequence = _sequence(annotation)
            frames = [frame for frame in sequence.frame_annotations if frame.frame_id % FRAME_STRIDE == 0]
            extract_frames(source, video, [frame.frame_id for frame in frames], folder)
            for frame in frames:
                with left_out.trying("images", f"{annotation}: frame {frame.frame_id}", "an Objectron frame"):
                    image = folder / frame_name(video, frame.frame_id)
                    records.append(_frame_record(sequence, frame, image, video, left_out))
    return left_out.labelled(records)
