"""Compute the text embeddings of the built-in vocabulary. Run this after changing its words or the prompts.

python -m scripts.encode_builtin_vocabulary
"""

import numpy as np

from tagsmith import Reporter
from tagsmith.features.encoders.text import TextEncoder
from tagsmith.tagger import builtin_vocabulary
from tagsmith.tagger.vocabulary import get_prompt_text


def main():
    texts = [get_prompt_text(word) for word in builtin_vocabulary.load_words()]
    embeddings = list(TextEncoder(Reporter(), bulk=True).encode_words(texts))
    np.save(builtin_vocabulary.VECTORS_FILE, np.array(embeddings, np.float16))


if __name__ == "__main__":
    main()
