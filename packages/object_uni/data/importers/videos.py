"""Frames of Objectron's videos. Each is extracted once, as an upright JPEG."""

from collections.abc import Iterable
from pathlib import Path

import av

from shared.errors import Unusable
from shared.records.guard import note_input
from shared.records.images import save_image


def video_file(root: Path, video: str) -> Path:
    return root / "videos" / video / "video.MOV"


def frame_name(video: str, number: int) -> str:
    return f"{video}/{number:06}.jpg"


def extract_frames(root: Path, video: str, numbers: Iterable[int], folder: Path) -> None:
    """A frame past the video's end stays missing."""
    file = note_input(video_file(root, video))
    missing = {number for number in numbers if not (folder / frame_name(video, number)).exists()}
    if not missing:
        return
    if not file.is_file():
        raise Unusable(f"{file}: no such file", "missing")
    try:
        with av.open(str(file)) as container:
            for number, frame in enumerate(container.decode(video=0)):
                if number in missing:
                    save_image(frame.to_image().rotate(frame.rotation, expand=True), folder / frame_name(video, number))
                    missing.remove(number)
                if not missing:
                    return
    except av.FFmpegError as error:
        raise Unusable(f"{file} cannot be read: {error.strerror}", "unreadable") from error
