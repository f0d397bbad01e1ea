"""Finding keywords by any part of their paths."""

from collections.abc import Iterable, Sequence

from tagsmith.keywords.paths import get_search_names


class NameIndex:
    """Maps each search name (see ``get_search_names``) to the keywords that it matches, in order of insertion."""

    def __init__(self, keywords: Iterable[str] = ()) -> None:
        self._keywords: dict[str, list[str]] = {}
        for keyword in keywords:
            self.add(keyword)

    def __contains__(self, name: object) -> bool:
        return name in self._keywords

    def find_keywords(self, name: str) -> Sequence[str]:
        return self._keywords.get(name, ())

    def add(self, keyword: str) -> None:
        for name in get_search_names(keyword):
            self._keywords.setdefault(name, []).append(keyword)

    def remove(self, keyword: str) -> None:
        for name in get_search_names(keyword):
            self._keywords[name].remove(keyword)
            if not self._keywords[name]:
                del self._keywords[name]
