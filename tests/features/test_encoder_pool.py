import logging
from concurrent.futures import ThreadPoolExecutor

from tagsmith import Library, Reporter
from tagsmith.features.encoder_pool import EncoderPool
from tagsmith.features.specs import EMBEDDING
from tests.builders import write_jpeg


def test_threads_share_one_encoder_until_it_is_released():
    pool = EncoderPool()

    def get_encoder(bulk):
        return pool.get_image_encoder(EMBEDDING, Reporter(), bulk=bulk)

    with ThreadPoolExecutor(4) as threads:
        bulk_encoders = set(threads.map(get_encoder, [True] * 4))
    latency_encoder = get_encoder(False)
    assert len(bulk_encoders) == 1
    assert latency_encoder not in bulk_encoders
    pool.release_bulk_encoders()
    assert get_encoder(False) is latency_encoder
    assert get_encoder(True) not in bulk_encoders


def test_a_review_loads_the_image_encoder_once_for_several_batches(photo_directory, caplog):
    for seed in range(34):  # the first batch has 32 photos
        write_jpeg(photo_directory / f"{seed}.jpg", seed)
    with caplog.at_level(logging.DEBUG, "tagsmith"), Library(photo_directory).review(words=["cat"]) as review:
        assert review.status().encoded == 34
    assert caplog.messages.count(f"Loading the encoder {EMBEDDING.extractor_id}") == 1
