"""The identity and the input and output sizes of the default encoder, SigLIP 2."""

REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"

IMAGE_SIZE = 224
TEXT_TOKEN_COUNT = 64  # every phrase is padded or truncated to this length
EMBEDDING_WIDTH = 768
PROMPTS = ("there is {} in the scene", "a photograph, tagged {}")

# Embeddings with the same identifier are comparable. It covers the weights and the preprocessing, and omits the
# precision and the backend, so that catalogs and saved models remain valid when those change.
ENCODER_ID = f"{REPOSITORY}@{REVISION}/squash-{IMAGE_SIZE}"
