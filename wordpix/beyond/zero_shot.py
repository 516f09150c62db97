"""SigLIP as it comes (Zhai et al., 2023): a word's chance is sigmoid(scale * cosine + bias).

The cosine is between the picture's embedding and that of a sentence about the word. SigLIP was trained
on captions, so it has seen our words with pictures: its scores belong in rows of their own.
"""

from collections.abc import Sequence

import numpy as np
import scipy

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.models.base import Model
from wordpix.vision.backbone import quieten_transformers
from wordpix.vision.deep import require_deep

PROMPT = "This is a photo of {}."  # the default of transformers' pipeline
_BATCH = 16  # sentences


class ZeroShot(Model):
    """It takes only the vocabulary from its training pictures. Every region gets its picture's words."""

    takes_tokens = False

    def _fit(self, corpus: Corpus) -> None:
        _embeddings(corpus)  # a refusal should not wait for a download
        sentences = [PROMPT.format(word) for word in corpus.vocabulary]
        texts, self.scale_, self.bias_ = embed_texts(corpus.backbone, sentences)
        self.texts_ = _unit(texts)

    def _predict_words(self, corpus: Corpus, rule: str) -> np.ndarray:
        return scipy.special.expit(self.scale_ * _embeddings(corpus) @ self.texts_.T + self.bias_)

    def _predict_regions(self, corpus: Corpus, rule: str) -> np.ndarray:
        return self._predict_words(corpus, rule)[corpus.blob_pictures]


def embed_texts(backbone: str, sentences: Sequence[str]) -> tuple[np.ndarray, float, float]:
    """(sentences, features) from the text tower of "name@revision"; and the network's scale and bias."""
    require_deep()
    import torch
    import transformers

    quieten_transformers()
    name, _, revision = backbone.partition("@")
    try:
        # Not AutoTokenizer, whose choice for SigLIP needs sentencepiece and protobuf.
        tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(name, revision=revision)
        network = transformers.SiglipModel.from_pretrained(name, revision=revision, dtype=torch.float32)
    except (ImportError, OSError, ValueError) as error:
        raise InputError(f"cannot load the text part of {backbone}: {error}") from None
    # It was trained on sentences padded to its full length, and reads its embedding off the last place.
    length = network.config.text_config.max_position_embeddings
    tokens = tokenizer(
        list(sentences), padding="max_length", max_length=length, truncation=True, return_tensors="pt"
    )
    with torch.inference_mode():
        texts = [network.text_model(batch).pooler_output for batch in tokens.input_ids.split(_BATCH)]
        return torch.cat(texts).numpy(), network.logit_scale.exp().item(), network.logit_bias.item()


def _embeddings(corpus: Corpus) -> np.ndarray:
    """(pictures, features) of length 1. The other half of `picture_features` is the mean patch."""
    if "siglip" not in corpus.backbone.lower() or corpus.picture_features is None:
        raise InputError(
            f"zero-shot needs SigLIP's picture features, not those of {corpus.backbone or 'this corpus'}: "
            "give the collection `regions: {features: [deep], backbone: google/siglip-base-patch16-224}`"
        )
    return _unit(np.hsplit(corpus.picture_features, 2)[0])


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows.astype(np.float64), axis=1, keepdims=True)
