"""The baseline of Appendix B.2: a vision-language model is shown numbered boxes and asked for the angles."""

import re
from collections.abc import Iterable, Iterator

from object_uni.drawing import draw_poses
from object_uni.evaluation.answers import with_angles
from object_uni.records import SceneRecord
from object_uni.tasks.photos import Photo
from shared.judges.chat import ChatModel

# The appendix asks for clockwise rotation, against its own Table 3. This asks for what is scored.
_QUESTION = """The picture has {count} labelled boxes:
{objects}
Say how the object in each box is oriented in 3D, as three angles in degrees.
azimuth, 0 to 360: 0 if it faces the camera, 90 if it faces the picture's left, 180 if it faces away, 270 if it faces \
the picture's right.
polar, 0 to 180: 0 if it is seen from straight above, 90 from its own level, 180 from straight below.
rotation, 0 to 360: its counterclockwise turn within the picture, 0 if it is upright.
Always give one best guess, even for a symmetric object. Answer with JSON alone, an entry for each box in order:
{{"objects": [{{"name": "OBJECT1", "azimuth": A, "polar": P, "rotation": R}}]}}"""
_TOKENS_PER_OBJECT = 48


def read_angles(answer: str, count: int) -> list[list[float] | None]:
    """Each entry goes to the object that it names, or else to the next. Fences and chatter around them are ignored."""
    angles_deg: dict[int, list[float]] = {}
    for position, entry in enumerate(re.findall(r"\{[^{}]*\}", answer), 1):
        found = [re.search(rf"{name}\W+?(-?\d+\.?\d*)", entry, re.I) for name in ("azimuth", "polar", "rotation")]
        if all(found):
            named = re.search(r"OBJECT\s*(\d+)", entry, re.I)
            angles_deg.setdefault(int(named[1]) if named else position, [float(it[1]) for it in found if it])
    return [angles_deg.get(number) for number in range(1, count + 1)]


class PromptedEstimator:
    def __init__(self, chat: ChatModel) -> None:
        self.chat = chat

    def estimate_photos(self, photos: Iterable[Photo]) -> Iterator[SceneRecord]:
        for record, image in photos:
            things = {f"OBJECT{number}": thing for number, thing in enumerate(record.objects, 1)}
            lines = [
                f"{name}: {it.category}, box {[round(edge) for edge in it.box or ()]}" for name, it in things.items()
            ]
            labelled = [thing.model_copy(update={"category": name}) for name, thing in things.items()]
            answer = self.chat.ask(
                _QUESTION.format(count=len(things), objects="\n".join(lines)),
                draw_poses(image, record.model_copy(update={"objects": labelled})),
                _TOKENS_PER_OBJECT * (len(things) + 1),
            )
            yield with_angles(record, read_angles(answer, len(things)))
