"""Translation models from visual words to words."""

from tagsmith.models.translation.ibm_model1 import TranslationModel

__all__ = ["TranslationModel"]
