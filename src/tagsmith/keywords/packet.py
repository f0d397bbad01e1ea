"""Editing the writable fields of an XMP packet while preserving all of its other content."""

from collections import Counter

from lxml import etree

from tagsmith.errors import UnreadableFileError
from tagsmith.keywords.xmp import (
    KEYWORD_FIELDS,
    LANGUAGE_ATTRIBUTE,
    LIST_ITEM_TAG,
    LOCALIZED_FIELDS,
    MARKS,
    NAMESPACES,
    TAGS_LIST,
    WRITABLE_FIELDS,
    Fields,
    parse_xml,
    read_packet_fields,
    select_writable_fields,
)

_EMPTY_PACKET = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}">
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>""".encode()
_LOSSLESS_PARSER = etree.XMLParser(resolve_entities=False, no_network=True, strip_cdata=False)


def _expand_name(name: str) -> str:
    """Convert ``prefix:local`` to lxml's ``{namespace}local`` notation."""
    prefix, _, local_name = name.partition(":")
    return f"{{{NAMESPACES[prefix]}}}{local_name}"


_ABOUT_ATTRIBUTE = _expand_name("rdf:about")
_DESCRIPTION_TAG = _expand_name("rdf:Description")
_RDF_TAG = _expand_name("rdf:RDF")


class Packet:
    """An editable XMP document.

    Args:
        content: The serialized packet, or None to start an empty one.

    Attributes:
        fields: The packet's writable fields.

    Raises:
        UnreadableFileError: If ``content`` is not valid XML, has no ``rdf:RDF`` element, or has a DOCTYPE.
    """

    def __init__(self, content: bytes | None) -> None:
        content = _EMPTY_PACKET if content is None else content
        self._root = parse_xml(content, _LOSSLESS_PARSER)
        rdf_elements = list(self._root.iter(_RDF_TAG))
        if not rdf_elements or self._root.getroottree().docinfo.doctype:
            raise UnreadableFileError("it is XML, but not XMP: expected an rdf:RDF element and no DOCTYPE")
        self._rdf_element = rdf_elements[0]
        self.fields = select_writable_fields(read_packet_fields(content))

    @property
    def is_empty(self) -> bool:
        """Whether the packet has no property of any kind."""
        return all(node.tag == _DESCRIPTION_TAG and _is_empty_description(node) for node in self._rdf_element)

    def update(self, fields: Fields) -> None:
        """Replace the writable fields with ``fields``. A writable field that is not in ``fields`` is removed."""
        changed_names = [name for name in WRITABLE_FIELDS if fields.get(name) != self.fields.get(name)]
        new_fields: Fields = {}
        for name in changed_names:
            if name not in fields:
                self._remove_property(name)
            elif not self._edit_property(name, fields[name]):
                self._remove_property(name)
                new_fields[name] = fields[name]
        if new_fields:
            self._add_description(new_fields)
        if MARKS not in fields:  # remove the declaration of tagsmith's namespace, and of no other prefix
            other_prefixes = {
                prefix for node in self._root.iter("*") for prefix in node.nsmap if prefix and prefix != "tagsmith"
            }
            etree.cleanup_namespaces(self._root, keep_ns_prefixes=list(other_prefixes))
        self.fields = fields

    def serialize(self) -> bytes:
        """Return the packet, with its processing instructions, in UTF-8, which every reader supports."""
        nodes = *reversed(list(self._root.itersiblings(preceding=True))), self._root, *self._root.itersiblings()
        return b"\n".join(etree.tostring(node, encoding="utf-8", with_tail=False) for node in nodes) + b"\n"

    def _get_descriptions(self) -> list[etree._Element]:
        return [node for element in self._root.iter(_RDF_TAG) for node in element.iterchildren(_DESCRIPTION_TAG)]

    def _find_descriptions_with(self, tag: str) -> list[etree._Element]:
        return [node for node in self._get_descriptions() if tag in node.attrib or node.find(tag) is not None]

    def _edit_property(self, name: str, values: list[str]) -> bool:
        """Set a property in place if it is a single list or text element, and return whether it was."""
        tag = _expand_name(name)
        descriptions = self._find_descriptions_with(tag)
        elements = [element for description in descriptions for element in description.findall(tag)]
        if not len(elements) == len(descriptions) == 1:
            return False
        (element,) = elements
        containers = list(element.iterchildren(_expand_name("rdf:Bag"), _expand_name("rdf:Seq")))
        if name in KEYWORD_FIELDS and containers:
            _set_list_items(containers[0], values)
            return True
        if name not in KEYWORD_FIELDS + LOCALIZED_FIELDS and not len(element):
            element.text = values[0]
            return True
        return False

    def _remove_property(self, name: str) -> None:
        """Remove every occurrence of a property, and every description that this leaves empty."""
        tag = _expand_name(name)
        for description in self._find_descriptions_with(tag):
            description.attrib.pop(tag, "")
            for element in description.findall(tag):
                description.remove(element)
            if _is_empty_description(description) and (parent := description.getparent()) is not None:
                parent.remove(description)

    def _add_description(self, fields: Fields) -> None:
        """Add ``fields`` in a separate description, so that their namespace declarations are removed with them."""
        about = next((node.get(_ABOUT_ATTRIBUTE, "") for node in self._get_descriptions()), "")
        namespaces = {prefix: NAMESPACES[prefix] for prefix in (name.partition(":")[0] for name in fields)}
        description = etree.SubElement(self._rdf_element, _DESCRIPTION_TAG, {_ABOUT_ATTRIBUTE: about}, namespaces)
        for name, values in fields.items():
            _add_property(description, name, values)
        etree.indent(description, " ", level=2)
        description.tail = "\n "


def _is_empty_description(description: etree._Element) -> bool:
    return not len(description) and set(description.attrib) <= {_ABOUT_ATTRIBUTE}


def _add_property(description: etree._Element, name: str, values: list[str]) -> None:
    element = etree.SubElement(description, _expand_name(name))
    if name in LOCALIZED_FIELDS:
        alternatives = etree.SubElement(element, _expand_name("rdf:Alt"))
        for language, _, text in (value.partition(":") for value in values):
            etree.SubElement(alternatives, LIST_ITEM_TAG, {LANGUAGE_ATTRIBUTE: language}).text = text
    elif name in KEYWORD_FIELDS:
        _set_list_items(etree.SubElement(element, _expand_name("rdf:Seq" if name == TAGS_LIST else "rdf:Bag")), values)
    else:
        element.text = values[0]


def _set_list_items(container: etree._Element, values: list[str]) -> None:
    """Remove the items that are not in ``values`` and append the missing ones, preserving the indentation."""
    missing_counts = Counter(values)
    closing_whitespace = container[-1].tail if len(container) else None
    for item in container.findall(LIST_ITEM_TAG):
        if text := "".join(map(str, item.itertext(LIST_ITEM_TAG))):
            if missing_counts[text]:
                missing_counts[text] -= 1
            elif text.strip():
                container.remove(item)
    for value in values:
        if missing_counts[value]:
            missing_counts[value] -= 1
            etree.SubElement(container, LIST_ITEM_TAG).text = value
    for item in container:
        item.tail = container.text if item is not container[-1] else closing_whitespace
