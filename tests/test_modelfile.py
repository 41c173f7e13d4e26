import pickle

import numpy as np
import pytest

from pysim import modelfile
from pysim.errors import ParsegateError
from pysim.fixed import Range
from pysim.modelfile import ModelFile, model_from_bytes, read_model

WEIGHTS = np.arange(6, dtype=np.int8).reshape(2, 3).T
MODEL = ModelFile("toy", 2, {"words": ["猫", "a"]}, {"w": WEIGHTS, "f": np.float32([np.nan])})


def test_a_model_comes_back_with_the_same_bytes(tmp_path):
    MODEL.write(tmp_path / "model")
    again = read_model(tmp_path / "model", {"toy": 2})
    assert again.strings("words") == ["猫", "a"]
    assert again.array("w", (3, None), Range(0, 5)).tolist() == WEIGHTS.tolist()
    assert again.to_bytes() == MODEL.to_bytes()
    assert read_model(tmp_path / "model", {"toy": 3}).version == 2


@pytest.mark.parametrize(
    ("data", "versions", "message"),
    [
        (b"", {"toy": 2}, "not a Parsegate model"),
        (pickle.dumps([1]), {"toy": 2}, "not a Parsegate model"),
        (MODEL.to_bytes()[:-1], {"toy": 2}, "cut short"),
        (MODEL.to_bytes().replace(bytes([0, 3, 1, 4]), bytes(4)), {"toy": 2}, "checksum"),
        (MODEL.to_bytes(), {"toy": 1}, "version 2, but"),
        (MODEL.to_bytes(), {"other": 2}, "this is a 'toy' model"),
    ],
    ids=["empty", "pickle", "short", "changed", "version", "kind"],
)
def test_bad_files_are_refused(data, versions, message):
    with pytest.raises(ParsegateError, match=message):
        model_from_bytes(data, versions)


def test_bad_contents_are_refused():
    for name, shape, limits in [("w", (3, 2), Range(0, 4)), ("w", (2, 3), Range(0, 5))]:
        with pytest.raises(ParsegateError, match="damaged"):
            MODEL.array(name, shape, limits)
    with pytest.raises(ParsegateError, match="out of range"):
        MODEL.array("f", (1,))
    with pytest.raises(ParsegateError, match="'size' is missing"):
        MODEL.integer("size", Range(0, 9))


def test_a_large_file_is_refused(tmp_path, monkeypatch):
    MODEL.write(tmp_path / "model")
    monkeypatch.setattr(modelfile, "MAX_BYTES", 50)
    with pytest.raises(ParsegateError, match="limit of 50"):
        read_model(tmp_path / "model", {"toy": 2})
