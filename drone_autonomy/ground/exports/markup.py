"""Writing XML in which users' text stays text."""

import io
import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, tostring
from zipfile import ZIP_DEFLATED, ZipFile


def child(parent: Element, tag: str, text: object = "", /, **attributes: object) -> Element:
    """Add an element. ElementTree escapes markup, but would let control characters through."""
    clean = {key.replace("_", "-"): _printable(value) for key, value in attributes.items()}
    element = SubElement(parent, tag, clean)
    element.text = _printable(text)
    return element


def xml_file(root: Element) -> bytes:
    return bytes(tostring(root, encoding="UTF-8", xml_declaration=True))


def zip_file(documents: Mapping[str, Element]) -> bytes:
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, root in documents.items():
            archive.writestr(name, xml_file(root))
    return content.getvalue()


def _printable(text: object) -> str:
    return re.sub("[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", str(text))
