"""Stored keys are hashes of JSON, which any release can make again. The expected values are sha256sum's."""

from arena.judging.keys import Keys
from arena.store.row_keys import row_key
from serving.toolkit import Sampling


def test_a_judges_key_is_the_hash_of_its_parts_as_json():
    key = Keys(is_old_key=lambda _: False).of("Café", ("a", "b"), Sampling(top_p=1.0, max_tokens=5))
    assert key == "7060e690a246e4857e848c78db3663e5"  # of ["Caf\u00e9", ["a", "b"], {"max_tokens": 5, "top_p": 1.0}]


def test_an_imported_rows_key_depends_only_on_its_filled_cells():
    expected = int.from_bytes(bytes.fromhex("f84b086957735b75"), signed=True)  # of {"count": 2, "model_a": "Caf\u00e9"}
    assert row_key([("model_a", "Café"), ("count", 2.0)]) == expected
    assert row_key([("count", 2), ("voter", None), ("model_a", "Café")]) == expected
