"""Suggesting words for photos."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import batched
from os import PathLike
from typing import TYPE_CHECKING, NamedTuple, Self

from tagsmith.errors import TagsmithError
from tagsmith.library.catalog.records import Photo
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.context import LibraryContext
from tagsmith.library.decisions.eligibility import WordEligibility
from tagsmith.library.options import AnyPath, TrainingOptions, check_limits
from tagsmith.library.suggestion.providers import SCORING_BATCH_SIZE, ScoreProvider, prepare_scores
from tagsmith.library.training.config import TrainingConfig
from tagsmith.library.training.examples import Examples
from tagsmith.library.training.selection import TrainingSelection, collect_library_examples
from tagsmith.tagger.selection import Tag, TagSelector

if TYPE_CHECKING:
    from tagsmith.tagger.tagger import Tagger


@dataclass(frozen=True)
class ScoringOptions:
    """The validated options of a job that scores photos: which model to use, and which results to keep."""

    config: TrainingConfig
    tagger: Tagger | None = None  # used in place of training
    top: int | None = None
    min_score: float | None = None

    @classmethod
    def from_options(
        cls, top: int | None, min_score: float | None, model: Tagger | AnyPath | None, options: TrainingOptions
    ) -> Self:
        check_limits(top, min_score)
        if model is not None and (any(options.values()) or options.get("builtin") is not None):
            raise TagsmithError("a saved model has its own words and method: give those options to train instead")
        if isinstance(model, str | PathLike):
            from tagsmith.tagger.tagger import Tagger  # the models are slow to import

            model = Tagger.load(model)
        return cls(TrainingConfig.from_options(**options), model, top, min_score)

    def get_score_source(self, examples: Examples) -> Tagger | TrainingSelection:
        return self.tagger or TrainingSelection.from_examples(examples.labeled, self.config)


class SuggestionResult(NamedTuple):
    tags: Iterator[tuple[str, list[Tag]]]  # by absolute path, in order; photos are scored as it advances
    eligibility: WordEligibility  # the rule that was applied


def suggest_tags(
    context: LibraryContext, snapshot: LibrarySnapshot, options: ScoringOptions, *, include_tagged: bool
) -> SuggestionResult:
    """Encode and train as needed, and return the tags of each file in the directory whose photo is untagged."""
    examples = collect_library_examples(snapshot, options.config, context.reporter, advise=options.tagger is None)
    photos = snapshot.filter_in_directory(snapshot.photos if include_tagged else examples.untagged)
    scores = prepare_scores(context, snapshot, options.get_score_source(examples), photos)
    if not photos:
        context.reporter.note("Every photo has a keyword already. --all suggests more for them.")
    photos_by_path, eligibility = snapshot.index_by_path(photos), WordEligibility(scores.words, snapshot.muted_words)
    paths = sorted(photos_by_path)
    tags = select_tags(scores, eligibility, (photos_by_path[path] for path in paths), options.top, options.min_score)
    return SuggestionResult(zip(paths, tags, strict=True), eligibility)


def select_tags(
    scores: ScoreProvider,
    eligibility: WordEligibility,
    photos: Iterable[Photo],
    top: int | None = None,
    min_score: float | None = None,
) -> Iterator[list[Tag]]:
    """Yield each photo's eligible tags, best first. ``TagSelector`` describes ``top`` and ``min_score``."""
    selector = TagSelector(scores.words, scores.thresholds, top, min_score)
    for batch in batched(photos, SCORING_BATCH_SIZE, strict=False):
        for photo, probabilities in zip(batch, scores.score_photos(batch), strict=True):
            yield selector.select_tags(probabilities, eligibility.get_mask(photo))
