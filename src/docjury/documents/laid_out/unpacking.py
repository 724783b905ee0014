"""Opening archives and XML within the limits. Nothing that they refer to is fetched."""

import io
import zipfile
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from docjury.documents import limits
from docjury.errors import DocumentError


def opened(content: bytes) -> zipfile.ZipFile:
    """`zipfile` gives no more of a member than the size that is checked here."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    members = archive.infolist()
    markup = sum(one.file_size for one in members if "/media/" not in one.filename)
    if sum(one.file_size for one in members) > limits.MAX_UNPACKED or markup > limits.MAX_UNPACKED // 4:
        raise DocumentError(
            f"it unpacks to more than the limit of {limits.MAX_UNPACKED // 2**22} MB, or "
            f"{limits.MAX_UNPACKED // 2**20} MB with its pictures. Split it, or save it as a PDF."
        )
    return archive


def parsed(xml: bytes) -> Element:
    """With the namespaces taken off its tags and attributes. Raises `ValueError` with the cause."""
    if len(xml) > limits.MAX_UNPACKED // 4:
        raise ValueError(f"its XML is over the limit of {limits.MAX_UNPACKED // 2**22} MB")
    if xml.count(b"<") > limits.MAX_TAGS:
        raise ValueError(f"its XML has more tags than the limit of {limits.MAX_TAGS:,}")
    try:
        root: Element = ElementTree.fromstring(xml.lstrip())
    except DefusedXmlException:
        raise ValueError("its XML declares entities, which are not expanded") from None
    except (ParseError, LookupError, ValueError) as error:
        raise ValueError(f"its XML is damaged ({error})") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        if element.attrib:
            element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
    return root
