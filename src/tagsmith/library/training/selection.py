"""Selecting the training photos and the vocabulary."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

from tagsmith.errors import TagsmithError
from tagsmith.features.specs import EMBEDDING
from tagsmith.keywords.paths import get_keyword_key
from tagsmith.keywords.word_lists import MAX_WORDS
from tagsmith.library.cache import compute_cache_key
from tagsmith.library.catalog.records import Photo
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.training.config import TrainingConfig
from tagsmith.library.training.examples import Example, Examples, collect_examples
from tagsmith.reporting import Reporter, format_count
from tagsmith.tagger.vocabulary import Vocabulary

MAX_EXAMPLES = 200_000
MAX_QUADRATIC_EXAMPLES = 10_000  # for the methods whose cost is quadratic in the number of examples

_MIN_KEYWORDED_WITHOUT_BUILTIN = 50
_MAX_HELD_OUT_SCORES = 500_000_000  # one for each pair of training photo and word
_MAX_LISTED_WORDS = 10


@dataclass(frozen=True)
class TrainingSelection:
    """The examples and words of one training run. A job selects them once, and passes them down.

    Attributes:
        omitted_count: The number of examples that were left out to stay within the limits.
    """

    config: TrainingConfig
    examples: list[Example]
    vocabulary: Vocabulary
    omitted_count: int

    @classmethod
    def from_examples(cls, examples: list[Example], config: TrainingConfig) -> Self:
        """Select from the readable examples. If they cannot train the model, raise before anything is encoded."""
        examples = [example for example in examples if example.photo.readable_records]
        selected = limit_examples(examples, _compute_example_limit(examples, config))
        return cls(config, selected, _build_vocabulary(selected, config), len(examples) - len(selected))

    def drop_unreadable(self) -> Self:
        """Return the selection without the photos that encoding found unreadable, or the words that only they had."""
        readable = [example for example in self.examples if example.photo.readable_records]
        if len(readable) == len(self.examples):
            return self
        return replace(self, examples=readable, vocabulary=_build_vocabulary(readable, self.config))

    def compute_cache_key(self, other_photos: list[Photo], *other_inputs: object) -> str:
        """Return a key for a result that depends on this selection, on other photos' features, and on other inputs."""
        spec = self.config.custom_model_spec
        # The default's feature spec is named here, because resolving it would import the models.
        extractor_id = (self.config.feature_spec if spec else EMBEDDING).extractor_id
        model = spec and [spec.method, spec.features, str(spec.wordnet)]
        choices = spec and {name: list(map(str, values)) for name, values in spec.choices.items()}
        photos = [example.photo for example in self.examples]
        return compute_cache_key(
            [extractor_id, model, choices, self.vocabulary.words, self.vocabulary.descriptions],
            [(photo.capture_time, *labels) for photo, *labels in self.examples],
            *(b"".join(b"%b%d" % photo.feature_key for photo in group) for group in (photos, other_photos)),
            *other_inputs,
        )

    def report(self, reporter: Reporter) -> None:
        vocabulary = self.vocabulary
        if self.omitted_count:
            reporter.note(f"Using {len(self.examples):,} of the tagged photos, those with rare keywords first.")
        if vocabulary.user_word_count:
            photos = format_count(sum(bool(example.keywords) for example in self.examples), "photo")
            reporter.note(f"Learning {format_count(vocabulary.user_word_count, 'word')} from {photos}.")
        if builtin_count := len(vocabulary.words) - vocabulary.user_word_count:
            reason = f", as there are fewer than {_MIN_KEYWORDED_WITHOUT_BUILTIN} tagged photos to learn from"
            reporter.note(
                f"Using {builtin_count:,} words of the built-in vocabulary{'' if self.config.builtin else reason}. "
                "--no-builtin turns it off."
            )


def collect_library_examples(
    snapshot: LibrarySnapshot, config: TrainingConfig, reporter: Reporter, *, advise: bool = True
) -> Examples:
    """Run ``collect_examples`` on the whole library, with the options of ``config``."""
    return collect_examples(
        snapshot.photos, reporter, people=config.people, requested_words=config.words, advise=advise
    )


def limit_examples(examples: list[Example], limit: int) -> list[Example]:
    """Return at most ``limit`` examples in their order, preferring each word's first example, then its second..."""
    if len(examples) <= limit:
        return examples
    counts: Counter[str] = Counter()
    ranks = []
    for example in examples:
        keys = list(map(get_keyword_key, example.keywords))
        counts.update(keys)
        ranks.append(min((counts[key] for key in keys), default=limit))
    return [examples[row] for row in sorted(sorted(range(len(examples)), key=ranks.__getitem__)[:limit])]


def report_unlearnable(words: list[str], reporter: Reporter) -> None:
    if words:
        listed = ", ".join(words[:_MAX_LISTED_WORDS])
        remainder = f", and {len(words) - _MAX_LISTED_WORDS:,} more" if len(words) > _MAX_LISTED_WORDS else ""
        reporter.note(f"Not learnable from the pictures, so not suggested: {listed}{remainder}.")


def _compute_example_limit(examples: list[Example], config: TrainingConfig) -> int:
    if config.custom_model_spec and not config.custom_model_spec.registry_entry.is_scalable:
        return min(MAX_EXAMPLES, MAX_QUADRATIC_EXAMPLES)
    word_count = len({word for example in examples for word in example.keywords}) + len(config.words)
    return min(MAX_EXAMPLES, max(MAX_QUADRATIC_EXAMPLES, _MAX_HELD_OUT_SCORES // max(word_count, 1)))


def _build_vocabulary(examples: list[Example], config: TrainingConfig) -> Vocabulary:
    keyword_lists = [example.keywords for example in examples]
    builtin, spec = config.builtin, config.custom_model_spec
    if spec and not spec.uses_word_text:
        if not any(keyword_lists):
            raise TagsmithError(
                f"{spec.method} needs tagged photos, and there are none: fusion on embedding works without"
            )
        if builtin:
            raise TagsmithError(f"{spec.method} cannot use the built-in words, which have no examples")
    elif builtin is None and not config.words:
        builtin = sum(example.is_keyworded for example in examples) < _MIN_KEYWORDED_WITHOUT_BUILTIN
    vocabulary = Vocabulary(keyword_lists, config.words, builtin=bool(builtin))
    if not vocabulary.words:
        raise TagsmithError("there are no words to suggest: tag some photos, or use --words or --builtin")
    if vocabulary.user_word_count > MAX_WORDS:
        raise TagsmithError(f"there are {vocabulary.user_word_count:,} keywords, and the limit is {MAX_WORDS:,}")
    return vocabulary
