"""Functions that the encoder tests share."""

import numpy as np


def encode_images(encoder, images):
    return np.array([embedding for _, embedding in encoder.encode(enumerate(images))])
