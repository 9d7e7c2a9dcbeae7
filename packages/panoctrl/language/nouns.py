"""The categories that the parser knows even without data: their names, and where each usually lies."""

from typing import NamedTuple

from shared.records.categories import SYNONYMS


class Habit(NamedTuple):
    """A rough BFoV in degrees, estimated by a model. Boxes in the training data take its place."""

    lat: float
    width: float
    height: float


# Each entry is a category, then its other names.
_BY_HABIT = {
    Habit(-25, 60, 35): "sofa/settee/loveseat/sectional, bed/double bed/bunk bed, bathtub/tub/bath, "
    "table/desk/coffee table/side table/dinner table, bench/park bench, counter/countertop/kitchen counter, piano",
    Habit(-25, 25, 35): "chair/armchair/seat/office chair/recliner, stool, toilet, bedside/nightstand/bedside table, "
    "washer/washing machine, oven/stove/cooker, heater/radiator, trash can/bin/dustbin, dog/puppy, sink/basin",
    Habit(-5, 30, 55): "door/doorway/front door, bookshelf/shelving unit/bookstand, cabinet/cupboard/dresser, "
    "wardrobe/closet, refrigerator/fridge, curtain/drape, stairs/staircase, fireplace/hearth, column/pillar",
    Habit(-10, 18, 45): "lamp/standing lamp/table lamp/reading lamp, plant/fern/indoor plant/pot plant, "
    "person/man/woman/child, statue/sculpture, clothes/coat/jacket",
    Habit(5, 30, 25): "window/bay window, tv/tv set/flat-screen/telly/tv screen, picture/poster/photo frame/artwork, "
    "mirror, board/whiteboard/blackboard, sign/signpost/billboard",
    Habit(25, 14, 12): "airconditioner/air conditioner, clock/wall clock, shower head/shower, flag/banner, bird, "
    "traffic light, balloon",
    Habit(-18, 10, 10): "book, bottle, bowl, computer/monitor/pc, laptop, cup/mug, cushion/pillow, faucet/tap, "
    "keyboard, microwave, mouse, paper extraction/tissue box, phone/telephone, towel, vase, wine glass, speaker, "
    "flower/bouquet, guitar, candle",
    Habit(-35, 12, 14): "backpack/rucksack/bag, bucket, extinguisher/fire extinguisher, outlet/socket, shoes, "
    "box/crate, suitcase, cat/kitten, fire hydrant/hydrant, campfire/bonfire",
    Habit(75, 60, 60): "fan, chandelier, skylight",
    Habit(-78, 70, 55): "rug/mat/area rug",
    Habit(-8, 35, 18): "car/sedan/taxi, truck/lorry/van, bus, train/tram, boat/ship/sailboat, bicycle/bike, "
    "motorbike/scooter, horse, cow, fence/railing, bush/hedge/shrub, rock/boulder, tent, fountain, gate",
    Habit(15, 40, 45): "tree/oak/pine tree/palm tree, building/skyscraper, house/cottage/cabin, church/cathedral, "
    "castle/fortress, tower, lighthouse, windmill, waterfall, street lamp/streetlight/lamppost, shop/store/cafe, "
    "umbrella/parasol, barn, temple",
    Habit(6, 80, 20): "mountain/peak, hill, forest/woods, bridge, cliff",
    Habit(-15, 80, 22): "lake/pond, river/stream, sea/ocean, beach, road/street, path/trail, pool/swimming pool",
    Habit(35, 14, 12): "sun, moon, cloud, aeroplane/plane",
}
_ENTRIES = [(entry.split("/"), habit) for habit, entries in _BY_HABIT.items() for entry in entries.split(", ")]
HABITS = {names[0]: habit for names, habit in _ENTRIES}
NAMES = {names[0]: (*names, *SYNONYMS.get(names[0], ())) for names, _ in _ENTRIES}


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Things with no category. They teach the parser that any noun with a direction is an object.
OTHER_NOUNS = _words("""
    aquarium anchor anvil arch barrel basket birdcage cactus camel cannon canoe carousel cart chest coat rack crane
    cradle deer dinosaur dragon drum easel elephant forklift gazebo globe grill hammock harp helicopter jukebox
    kettle kiosk ladder lantern lion locker mailbox mannequin obelisk organ penguin podium pool table printer
    projector pumpkin pyramid robot rocket safe scarecrow sewing machine sheep sled slide snowman spaceship
    surfboard swing tank teddy bear telescope throne toaster totem tractor trampoline treadmill tripod typewriter
    vending machine violin volcano wagon well wheelbarrow workbench zebra
""")
ADJECTIVES = _words("""
    red green blue yellow purple orange white black grey brown pink golden dark pale bright small large big tiny
    huge tall low long wide narrow round square old new antique modern vintage rustic elegant simple plain comfy
    soft heavy shiny dusty broken wooden metal glass leather velvet stone marble striped open closed single lovely
""")

_IRREGULAR_PLURALS = {"person": "people", "man": "men", "woman": "women", "child": "children", "mouse": "mice"}


def plural(phrase: str) -> str:
    modifiers, space, noun = phrase.rpartition(" ")
    if noun in _IRREGULAR_PLURALS:
        noun = _IRREGULAR_PLURALS[noun]
    elif noun.endswith("lf"):
        noun = noun[:-1] + "ves"
    elif noun.endswith(("ss", "us", "x", "ch", "sh")):
        noun += "es"
    elif noun.endswith("y") and noun[-2:-1] not in "aeiou":
        noun = noun[:-1] + "ies"
    elif not noun.endswith("s"):
        noun += "s"
    return modifiers + space + noun


def singular(phrase: str, category: str) -> str:
    """Undo `plural` for one of a category's names."""
    for name in NAMES.get(category, (category,)):
        if phrase.endswith(plural(name)):
            return phrase.removesuffix(plural(name)) + name
    return phrase
