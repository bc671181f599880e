"""The sentence-embedding model, which is downloaded and loaded only when it is first asked something."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from arena.errors import SetupError
from arena.records import Vectors

MODEL = "paraphrase-multilingual-MiniLM-L12-v2"
# Those that its card lists, their close kin, and what is too short to tell. It sets others apart by language alone.
_LANGUAGE_CODES = (
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nl no pl pt ro "
    "ru sk sl sq sr sv th tr uk ur vi zh ary arz bs nn wuu yue und"
)
LANGUAGES = frozenset(_LANGUAGE_CODES.split())

_REPOSITORY = f"sentence-transformers/{MODEL}"
_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"  # stored meanings and centres compare only with this one's
_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")
_OPENING_TOKENS = 97
_CLOSING_TOKENS = 31  # with those, as many as it was trained on
_BATCH = 16


class Encoder:
    def __init__(self, on_download: Callable[[str], None] = lambda _: None) -> None:
        self._on_download = on_download

    def meanings(self, texts: Sequence[str]) -> Vectors:
        """The mean of each text's tokens, at length one."""
        distinct = list(dict.fromkeys(texts))
        tokens = dict(zip(distinct, map(_both_ends, self._tokenizer(distinct).input_ids), strict=True))
        distinct.sort(key=lambda text: len(tokens[text]))  # so that a batch has little padding
        meanings: dict[str, Vectors] = {}
        for start in range(0, len(distinct), _BATCH):
            batch = distinct[start : start + _BATCH]
            meanings.update(zip(batch, self._pooled([tokens[text] for text in batch]), strict=True))
        return np.array([meanings[text] for text in texts])

    def pieces(self, text: str) -> list[str]:
        """The model's tokens, which in a script without spaces are near to its words."""
        return [piece.lstrip("▁") for piece in self._tokenizer.tokenize(text)]

    def _pooled(self, tokens: list[list[int]]) -> Vectors:
        batch = self._tokenizer.pad({"input_ids": tokens}, return_tensors="pt")
        states = self._model(**batch).last_hidden_state
        totals: Vectors = (states * batch.attention_mask[..., None]).sum(dim=1).numpy()
        totals /= np.linalg.norm(totals, axis=1, keepdims=True)
        return totals

    @cached_property
    def _tokenizer(self) -> Any:
        return _transformers().PreTrainedTokenizerFast.from_pretrained(self._folder)

    @cached_property
    def _model(self) -> Any:
        return _transformers().AutoModel.from_pretrained(self._folder).requires_grad_(False)

    @cached_property
    def _folder(self) -> str:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache  # slow to import

        if not all(try_to_load_from_cache(_REPOSITORY, name, revision=_REVISION) for name in _FILES):
            self._on_download(f"Downloading {_REPOSITORY} (480 MB, once).")
        try:
            paths = [hf_hub_download(_REPOSITORY, name, revision=_REVISION) for name in _FILES]
        except OSError as error:
            raise SetupError(f"Could not download {_REPOSITORY}: {error}") from error
        return str(Path(paths[0]).parent)


def _transformers() -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def _both_ends(tokens: list[int]) -> list[int]:
    if len(tokens) <= _OPENING_TOKENS + _CLOSING_TOKENS:
        return tokens
    return tokens[:_OPENING_TOKENS] + tokens[-_CLOSING_TOKENS:]
