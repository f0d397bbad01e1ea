"""A reader of WordNet's noun hierarchy, which represents words by their hypernyms."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from scipy import sparse

from tagsmith.errors import TagsmithError, format_error

_DEFAULT_DIRECTORY = Path("/usr/share/wordnet")
_MAX_SENSES_PER_LEMMA = 3
_HYPERNYM_POINTERS = ("@", "@i")
_PLURAL_TO_SINGULAR_SUFFIXES = (("s", ""), ("es", ""), ("ies", "y"), ("men", "man"))
_INSTALLATION_HINT = (
    "install the package wordnet-base (Debian and Ubuntu), or download it from wordnet.princeton.edu "
    "and pass its directory with --wordnet"
)


class WordNet:
    """The nouns of a WordNet database. A synset is identified by its offset in ``data.noun``."""

    def __init__(self, directory: Path) -> None:
        # An index record ends with the lemma's synsets, most frequent sense first.
        self._senses_by_lemma = {
            lemma: fields[-int(synset_count) :][:_MAX_SENSES_PER_LEMMA]
            for lemma, _, synset_count, *fields in _read_records(directory / "index.noun")
        }
        self._irregular_singulars = {plural: singulars for plural, *singulars in _read_records(directory / "noun.exc")}
        self._hypernyms = {
            fields[0]: [synset for pointer, synset in pairwise(fields) if pointer in _HYPERNYM_POINTERS]
            for fields in _read_records(directory / "data.noun")
        }
        self._get_ancestors = cache(self._find_ancestors)
        self._descendant_counts = Counter(
            ancestor for synset in self._hypernyms for ancestor in self._get_ancestors(synset)
        )

    def get_ancestry(self, words: Sequence[str]) -> sparse.csr_array:
        """Return a (words, synsets) matrix that weights the ancestors of each word's most frequent senses.

        An entry is ``IC(ancestor) / IC(sense)``, maximized over the senses, where IC is the information content. A
        sense is its own ancestor, with weight 1. The row of an unknown word is empty.
        """
        columns = {synset: column for column, synset in enumerate(self._hypernyms)}
        ancestry = sparse.lil_array((len(words), len(columns)))
        for row, word in enumerate(words):
            for sense in self._find_senses(word):
                for ancestor in self._get_ancestors(sense):
                    weight = (
                        1
                        if ancestor == sense
                        else self._compute_information_content(ancestor) / self._compute_information_content(sense)
                    )
                    ancestry[row, columns[ancestor]] = max(ancestry[row, columns[ancestor]], weight)
        return ancestry.tocsr()

    def _find_senses(self, word: str) -> list[str]:
        """Return the senses of ``word`` and its singulars, or else of its last token ("bears" in "polar bears")."""
        for form in ("_".join(word.split()), *word.split()[-1:]):
            regular_singulars = (
                form.removesuffix(plural_suffix) + singular_suffix
                for plural_suffix, singular_suffix in _PLURAL_TO_SINGULAR_SUFFIXES
                if form.endswith(plural_suffix)
            )
            lemmas = form, *self._irregular_singulars.get(form, regular_singulars)
            if senses := [sense for lemma in lemmas for sense in self._senses_by_lemma.get(lemma, ())]:
                return senses
        return []

    def _find_ancestors(self, synset: str) -> frozenset[str]:
        """Return ``synset`` and all its transitive hypernyms."""
        return frozenset([synset]).union(*map(self._get_ancestors, self._hypernyms[synset]))

    def _compute_information_content(self, synset: str) -> float:
        """Return ``log(synsets / descendants)``. WordNet includes no corpus, so descendants replace frequencies."""
        return math.log(len(self._hypernyms) / self._descendant_counts[synset])


@lru_cache(1)
def open_wordnet(directory: Path | None) -> WordNet:
    """Load the WordNet in ``directory``, or in its ``dict`` or ``wordnet`` subdirectory. None means Debian's path."""
    root = directory or _DEFAULT_DIRECTORY
    candidates = root, root / "dict", root / "wordnet"
    database_directory = next((path for path in candidates if (path / "data.noun").is_file()), None)
    if database_directory is None:
        raise TagsmithError(f"there is no WordNet in {root}: {_INSTALLATION_HINT}")
    try:
        return WordNet(database_directory)
    except (OSError, ValueError, LookupError, RecursionError) as error:
        raise TagsmithError(
            f"cannot read the WordNet in {database_directory} ({format_error(error)}): {_INSTALLATION_HINT}"
        ) from error


def _read_records(path: Path) -> Iterator[list[str]]:
    """Return the fields of each line, without the glosses and the indented licence header."""
    lines = path.read_text("utf-8").splitlines()
    return (line.partition("|")[0].split() for line in lines if line[:1].strip())
