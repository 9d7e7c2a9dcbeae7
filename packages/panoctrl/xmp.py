"""The metadata that makes viewers open a JPEG as a 360° photo."""

import json
from xml.etree import ElementTree

from panoctrl.records import PanoRecord

NAMESPACES = {
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "GPano": "http://ns.google.com/photos/1.0/panorama/",
    "objectspace": "urn:objectspace:1",
}


def photo_sphere_xmp(size: tuple[int, int], layout: PanoRecord, seed: int) -> bytes:
    """GPano fields for a full sphere, and the seed and layout that reproduce the picture."""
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
        "objectspace:Prompt": "".join(c if c.isprintable() else " " for c in layout.caption or ""),
        "objectspace:Seed": seed,
        "objectspace:Layout": json.dumps(layout.model_dump(exclude_none=True, exclude={"image"})),
    }
    root = ElementTree.Element("x:xmpmeta", {f"xmlns:{prefix}": uri for prefix, uri in NAMESPACES.items()})
    description = ElementTree.SubElement(ElementTree.SubElement(root, "rdf:RDF"), "rdf:Description", {"rdf:about": ""})
    for name, value in fields.items():
        ElementTree.SubElement(description, name).text = str(value)
    return ElementTree.tostring(root, encoding="unicode").encode()
