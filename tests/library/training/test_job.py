"""Caching of fitted models."""

from tagsmith import Library, Tagger
from tests.builders import write_jpeg


def test_model_is_refitted_only_after_keyword_change_or_cache_corruption(album, catalog_directory, monkeypatch):
    fit_count, original_fit = 0, Tagger.fit

    def fit_and_count(*args, **kwargs):
        nonlocal fit_count
        fit_count += 1
        return original_fit(*args, **kwargs)

    def suggest_tags():
        return list(Library(album).suggest(builtin=False, top=3))

    monkeypatch.setattr(Tagger, "fit", fit_and_count)
    suggestions = suggest_tags()
    assert [len(photo.tags) for photo in suggestions] == [3, 3, 3]
    assert suggest_tags() == suggestions
    assert fit_count == 1

    write_jpeg(album / "new/coffee.jpg", album / "new/coffee.jpg", "a secret client")
    suggest_tags()
    assert "a secret client" in Library(album).train(builtin=False).words
    assert fit_count == 2

    cache_paths = list((catalog_directory / "learned").glob("*/*"))
    assert cache_paths
    for path in cache_paths:
        assert b"secret" not in path.read_bytes()
        path.write_bytes(b"corrupt")
    assert suggest_tags() == suggest_tags()
    assert fit_count == 3
