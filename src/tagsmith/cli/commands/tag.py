"""The ``tag`` command."""

import tagsmith
from tagsmith.cli import options
from tagsmith.cli.results import print_suggestions
from tagsmith.cli.terminal import TerminalReporter


def tag(
    directory: options.Directory,
    include_tagged: options.IncludeTagged = False,
    top: options.Top = None,
    min_score: options.MinScore = None,
    tags: options.Tags = None,
    sources: options.Sources = None,
    words: options.Words = None,
    builtin: options.Builtin = None,
    people: options.People = False,
    model: options.Model = None,
    method: options.Method = None,
    features: options.Features = None,
    settings: options.Settings = None,
    tune: options.Tune = False,
    wordnet: options.WordNet = None,
    catalog: options.Catalog = None,
    output_format: options.Format = options.OutputFormat.TABLE,
) -> None:
    """Suggest your keywords for the photos that have none.

    It learns from the photos that are tagged, and changes no photo or sidecar.

    \b
    Examples:
      tagsmith tag ~/Pictures
      tagsmith tag ~/Pictures/2026 --top 5 --format csv
      tagsmith tag scans --words subjects.txt --min-score 0.5
    """
    library = tagsmith.Library(directory, tags=tags, sources=sources, catalog=catalog, reporter=TerminalReporter())
    training_options = options.build_training_options(words, builtin, people, method, features, settings, tune, wordnet)
    suggestions = library.suggest(all=include_tagged, top=top, min_score=min_score, model=model, **training_options)
    print_suggestions(suggestions, output_format)
