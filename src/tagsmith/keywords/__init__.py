"""Reading and writing keywords: XMP, IPTC and Exif metadata, tables, word lists and digiKam databases.

``precedence`` describes how a photo's metadata packets combine, ``marks`` what tagsmith records in a packet, ``layers``
how a packet is read back, and ``marking`` how it is written and restored.
"""
