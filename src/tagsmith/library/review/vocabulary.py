"""A review's vocabulary: the trained words, plus those that decisions add, minus those that they remove."""

from collections.abc import Iterable

from tagsmith.keywords.name_index import NameIndex
from tagsmith.keywords.paths import get_keyword_key, get_leaf, get_search_name
from tagsmith.library.decisions.eligibility import WordEligibility
from tagsmith.library.decisions.keyword_index import KeywordIndex
from tagsmith.library.training.examples import Examples
from tagsmith.library.training.selection import TrainingSelection
from tagsmith.tagger.vocabulary import filter_builtin_words


class ReviewVocabulary:
    """Follows the keywords in ``index`` as training again would. Until ``set_trained_words``, it has no words.

    Attributes:
        user_words: The user's words by search name, with the built-in words if those were requested.
    """

    def __init__(self, index: KeywordIndex, muted_words: list[str]) -> None:
        self._index, self._muted_words = index, muted_words
        self.user_words = NameIndex()
        self._user_spellings: dict[str, str] = {}  # this and the following are by key
        self._trained_spellings: dict[str, str] = {}
        self._permanent_keys: set[str] = set()  # user words even if no photo has them
        self._ignored_keys: set[str] = set()  # keywords that are never learned
        self._builtin_words: list[str] = []
        self._eligibility: WordEligibility | None = None

    @property
    def eligibility(self) -> WordEligibility:
        """The rule for the current words, which are the user's and the built-in words that those do not replace."""
        if self._eligibility is None:
            user_words = list(self._user_spellings.values())
            words = user_words + filter_builtin_words(self._builtin_words, user_words)
            self._eligibility = WordEligibility(words, self._muted_words)
        return self._eligibility

    @property
    def words(self) -> list[str]:
        return self.eligibility.words

    def list_offered_words(self) -> list[str]:
        return [word for word, is_unmuted in zip(self.words, self.eligibility.is_unmuted, strict=True) if is_unmuted]

    def is_user_word(self, word: str) -> bool:
        return get_keyword_key(word) in self._user_spellings

    def resolve_spelling(self, word: str) -> str:
        """Return ``word`` as the library spells it. A flat word is the only user word whose last level it is."""
        key = get_keyword_key(word)
        if (
            spelling := self._trained_spellings.get(key)
            or self._user_spellings.get(key)
            or self._index.spellings.get(key)
        ):
            return spelling
        candidates = self.user_words.find_keywords(get_search_name(word))
        paths = [path for path in candidates if get_keyword_key(get_leaf(path)) == key]
        return paths[0] if len(paths) == 1 else word

    def set_trained_words(self, selection: TrainingSelection, examples: Examples) -> None:
        words, count, config = selection.vocabulary.words, selection.vocabulary.user_word_count, selection.config
        self._trained_spellings = {get_keyword_key(word): word for word in words}
        self._builtin_words = words[count:]
        face_names = [
            name for example in selection.examples for file in example.photo.files for name in file.face_names
        ]
        requested = [*config.words, *(face_names if config.people else ()), *(words[count:] if config.builtin else ())]
        self._ignored_keys = set(map(get_keyword_key, examples.person_names + examples.ubiquitous_keywords))
        for word in words if config.builtin else words[:count]:
            self._add_word(word)
        self._permanent_keys = {get_keyword_key(self.resolve_spelling(word)) for word in requested}
        # Decisions may have been made since the examples were collected.
        self.update_words(
            {word: None for row in self._index.decided_rows for word in self._index.photos[row].decisions}
        )

    def update_words(self, decided_words: Iterable[str]) -> None:
        """Add or remove words after a decision on them, once ``index`` has been updated."""
        for word in map(self.resolve_spelling, decided_words if self._trained_spellings else ()):
            key = get_keyword_key(word)
            if key in self._user_spellings:
                if key not in self._permanent_keys and not len(self._index.find_rows_with_word(word)):
                    self._remove_word(self._user_spellings[key])
            elif key in self._index.spellings and key not in self._ignored_keys:
                self._add_word(word)

    def _add_word(self, word: str) -> None:
        self._user_spellings[get_keyword_key(word)] = word
        self.user_words.add(word)
        self._eligibility = None

    def _remove_word(self, word: str) -> None:
        del self._user_spellings[get_keyword_key(word)]
        self.user_words.remove(word)
        self._eligibility = None
