"""The metadata that makes viewers open a JPEG as a 360° photo, and that says how we made it."""

import json
import re
from contextlib import suppress
from xml.etree import ElementTree

from PIL import Image

from panoctrl.records import PanoRecord
from shared.records.photo_sphere import xmp_fields

NAMESPACES = {
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "GPano": "http://ns.google.com/photos/1.0/panorama/",
    "objectspace": "urn:objectspace:1",
}


_OURS = re.compile(rb"<objectspace:(\w+)\b[^>]*?(/>|>.*?</objectspace:\1>)|\sobjectspace:\w+=([\"']).*?\3", re.DOTALL)
_END = b"</rdf:RDF>"


def _description(fields: dict[str, object]) -> bytes:
    spaces = {f"xmlns:{prefix}": NAMESPACES[prefix] for prefix in ("GPano", "objectspace")}
    description = ElementTree.Element("rdf:Description", {"rdf:about": "", **spaces})
    for name, value in fields.items():
        ElementTree.SubElement(description, name).text = str(value)
    return ElementTree.tostring(description, encoding="unicode").encode()


def _layout_fields(layout: PanoRecord) -> dict[str, object]:
    return {
        "objectspace:Prompt": "".join(c if c.isprintable() else " " for c in layout.caption or ""),
        "objectspace:Layout": json.dumps(layout.model_dump(exclude_none=True, exclude={"image", "seed"})),
    }


def photo_sphere_xmp(size: tuple[int, int], layout: PanoRecord, seed: int | None) -> bytes:
    """GPano fields for a full sphere, with the layout, and the seed if those two alone reproduce the picture."""
    width, height = size
    fields = {
        "GPano:ProjectionType": "equirectangular",
        "GPano:UsePanoramaViewer": "True",
        "GPano:FullPanoWidthPixels": width,
        "GPano:FullPanoHeightPixels": height,
        "GPano:CroppedAreaImageWidthPixels": width,
        "GPano:CroppedAreaImageHeightPixels": height,
        "GPano:CroppedAreaLeftPixels": 0,
        "GPano:CroppedAreaTopPixels": 0,
        "GPano:PoseHeadingDegrees": 0,
        **_layout_fields(layout),
        **({} if seed is None else {"objectspace:Seed": seed}),
    }
    start = f'<x:xmpmeta xmlns:x="{NAMESPACES["x"]}"><rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}">'
    return start.encode() + _description(fields) + _END + b"</x:xmpmeta>"


def with_layout(xmp: bytes | None, size: tuple[int, int], layout: PanoRecord) -> bytes:
    """An edited picture's XMP: all that other programs wrote, and this layout in place of what we did."""
    if not xmp:
        return photo_sphere_xmp(size, layout, None)
    return _OURS.sub(b"", xmp).replace(_END, _description(_layout_fields(layout)) + _END, 1)


def carried_layout(image: Image.Image) -> PanoRecord | None:
    """Of a picture that we made, with its seed."""
    fields = xmp_fields(image)
    with suppress(KeyError, TypeError, ValueError):  # another program's field of the same name
        return PanoRecord.model_validate(json.loads(fields["Layout"]) | {"seed": fields.get("Seed")})
    return None
