"""A generator of large libraries: empty files, and a catalog that holds synthetic embeddings and keywords for them."""

import os
from pathlib import Path

import numpy as np

from tagsmith.features.specs import EMBEDDING
from tagsmith.keywords.xmp import SUBJECT
from tagsmith.library.catalog.database import open_catalog
from tagsmith.library.catalog.records import FileRecord
from tagsmith.library.encoding.word_vectors import hash_word
from tagsmith.models.base.inputs import normalize_rows
from tagsmith.models.fusion.prior import load_default_prior
from tagsmith.photos.walk import get_stat_signature
from tagsmith.tagger import builtin_vocabulary

FILES_PER_DIRECTORY = 1000
PHOTO_BATCH_SIZE = 100_000
PHOTOS_PER_SCENE = 50
WORDS_PER_SCENE = 3
SCENE_WORDS_PER_PHOTO = 2
ZIPF_RANK_OFFSET = 20
FINGERPRINT_BYTES = 32

TEXT_OFFSET_NORM = 0.08  # the component of a word's offset along its centred text embedding
RANDOM_OFFSET_NORM = 0.15  # the component that only tagged examples reveal
SCENE_OFFSET_NORM = 0.3
NOISE_STANDARD_DEVIATION = 0.012


def create_synthetic_library(output_directory, photo_count, tagged_count, word_count):
    """Create a library that needs no encoding, and return its photo directory, its catalog directory and its words.

    A photo's embedding is the centre of a random scene, plus an offset for each of its words, plus noise. It has two
    of its scene's words, whose frequencies follow a Zipf-Mandelbrot law, and one uniformly random word.
    """
    rng = np.random.default_rng(0)
    photo_directory, catalog_directory = Path(output_directory, "photos").resolve(), Path(output_directory, "catalog")
    words = [f"word{index}" for index in range(word_count)]
    text_embeddings, word_offsets = _sample_word_vectors(word_count, rng)
    scene_words, scene_centres = _sample_scenes(photo_count // PHOTOS_PER_SCENE, word_count, rng)

    with open_catalog(catalog_directory) as catalog:
        catalog.add_root(photo_directory, absorbed_roots=[])
        catalog.save_word_vectors(zip(map(hash_word, words), text_embeddings, strict=True))
        for start in range(0, photo_count, PHOTO_BATCH_SIZE):
            batch_size = min(PHOTO_BATCH_SIZE, photo_count - start)
            scene_indices = rng.integers(len(scene_centres), size=batch_size)
            scene_columns = rng.permuted(scene_words[scene_indices], axis=1)[:, :SCENE_WORDS_PER_PHOTO]
            word_columns = np.column_stack([scene_columns, rng.integers(word_count, size=batch_size)])
            noise = NOISE_STANDARD_DEVIATION * rng.standard_normal((batch_size, EMBEDDING.width), np.float32)
            embeddings = normalize_rows(
                noise + scene_centres[scene_indices] + sum(word_offsets[columns] for columns in word_columns.T)
            )
            records = [_create_empty_file(photo_directory, index, rng) for index in range(start, start + batch_size)]
            for row in range(0, batch_size, photo_count // tagged_count):
                records[row].fields = {SUBJECT: [words[column] for column in word_columns[row]]}
            catalog.save_files(records)
            catalog.save_features(
                (record.feature_key, {EMBEDDING.extractor_id: embedding})
                for record, embedding in zip(records, embeddings, strict=True)
            )
    return photo_directory, catalog_directory, words


def _sample_word_vectors(word_count, rng):
    """Return each word's text embedding, a mixture of two built-in ones, and its offset in image embedding space."""
    builtin = builtin_vocabulary.load_vectors()
    text_embeddings = normalize_rows(
        builtin[rng.integers(len(builtin), size=word_count)] + builtin[np.arange(word_count) % len(builtin)]
    )
    text_offsets = TEXT_OFFSET_NORM * normalize_rows(text_embeddings - text_embeddings.mean(axis=0))
    return text_embeddings, text_offsets + RANDOM_OFFSET_NORM * normalize_rows(rng.normal(size=text_embeddings.shape))


def _sample_scenes(scene_count, word_count, rng):
    """Return each scene's word columns and its centre."""
    frequencies = 1 / (np.arange(word_count) + ZIPF_RANK_OFFSET)
    word_columns = rng.choice(word_count, (scene_count, WORDS_PER_SCENE), p=frequencies / frequencies.sum())
    offsets = SCENE_OFFSET_NORM * normalize_rows(rng.normal(size=(scene_count, EMBEDDING.width)))
    return word_columns, load_default_prior().mean_image_embedding + offsets


def _create_empty_file(photo_directory, index, rng):
    """Return a record with the new file's stat signature, so that indexing does not read the file."""
    directory_index, file_index = divmod(index, FILES_PER_DIRECTORY)
    path = os.path.join(photo_directory, f"{directory_index:04}", f"IMG_{file_index:04}.jpg")
    if file_index == 0:
        os.makedirs(os.path.dirname(path))
    open(path, "wb").close()
    return FileRecord(path, get_stat_signature(os.stat(path)), rng.bytes(FINGERPRINT_BYTES))
