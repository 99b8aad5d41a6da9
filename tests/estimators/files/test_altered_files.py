"""A systematic sweep of damage to model files: each is refused, or changes no result."""

import json
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from stored import STORED, answers

import csrbm
from csrbm.estimators import storage

# One reader checks both formats, so format 2 needs only the files with parts that format 1 lacks.
NAMES = {"v1": ["rbm", "dbn", "dbm", "classifier", "som", "svc"], "v2": ["rbm", "dbn", "svc"]}
# Any number of chains makes a valid model, and only the checksum can tell.
ANY_LENGTH = [("fitted/training/chains", "shorter")]


def unpack(path):
    with np.load(path) as file:
        arrays = dict(file)
    return json.loads(arrays.pop("csrbm").tobytes()), arrays


def pack(path, header, arrays):
    np.savez(path, csrbm=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
    return path


def resealed(header, arrays):
    """With a fresh checksum, as another program that writes these files would give it."""
    if "sha256" not in header:
        return header
    content = {key: item for key, item in header.items() if key != "sha256"}
    return {**content, "sha256": storage.archive.digest(content, arrays)}


def with_first(array, value):
    changed = array.copy()
    changed.flat[0] = value
    return changed


def altered_arrays(array):
    yield "shorter", array[:-1]
    yield "another axis", array[None]
    yield "narrower", array[..., :-1] if array.ndim > 1 else np.concatenate([array, array])
    if array.dtype.kind == "f":
        yield "half precision", array.astype(np.float16)
        yield "other precision", array.astype(np.float32 if array.itemsize == 8 else np.float64)
        yield "Fortran order", np.asfortranarray(array)
        yield "NaN", with_first(array, np.nan)
    elif array.dtype.kind == "i":
        yield "negative", with_first(array, -7)[::-1]


def leaves(node, path=()):
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield from leaves(node[key], (*path, key))
    else:
        yield path, node


def replaced(header, path, value):
    result = place = json.loads(json.dumps(header))
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    return result


def results(model, X, y):
    """What it answers now, and after it has trained on."""
    found = [answers(model, X)]
    if hasattr(model, "sample"):
        found.append(model.sample(2, n_steps=1, means=True, random_state=0))
    if isinstance(model, csrbm.RBM):
        found.append(answers(model.partial_fit(X), X))
    elif hasattr(model, "fit_epochs"):
        name = "joint_iter" if isinstance(model, csrbm.DBM) else "n_iter"
        model.set_params(**{name: getattr(model, name) + 1})
        list(model.fit_epochs(X, y, resume=True))
        found.append(answers(model, X))
    return np.concatenate([np.ravel(item) for item in found])


@pytest.fixture
def sweep(digits, monkeypatch):
    X, y = digits[0][:10], digits[1][:10]

    def run(original, alterations):
        expected, n_refused = results(csrbm.load(original), X, y), 0
        for label, header, arrays in alterations:
            # Zipping each of these thousands of files would take most of the time.
            content = resealed(header, arrays), {name: np.copy(a) for name, a in arrays.items()}
            monkeypatch.setattr(storage.archive, "read", lambda _, content=content: content)
            try:
                with warnings.catch_warnings(action="error"):
                    model = csrbm.load(original)
            except storage.ModelFileError:
                n_refused += 1
            except UserWarning as warning:  # what `set_params` before `save` would also cause
                assert "damaged, or was saved after set_params" in str(warning)
            else:
                assert_allclose(results(model, X, y), expected, atol=1e-6, err_msg=str(label))
        assert n_refused

    return run


each_stored_file = pytest.mark.parametrize(
    "original",
    [STORED / version / f"{name}.npz" for version in NAMES for name in NAMES[version]],
    ids=lambda path: f"{path.parent.name}-{path.stem}",
)
pytestmark = pytest.mark.filterwarnings("ignore:.*hardly learnt")


@each_stored_file
def test_an_array_of_another_shape_or_dtype_or_with_nan(sweep, original):
    header, arrays = unpack(original)
    sweep(
        original,
        (
            ((name, label), header, {**arrays, name: altered})
            for name, array in arrays.items()
            for label, altered in altered_arrays(array)
            if (name, label) not in ANY_LENGTH
        ),
    )


@each_stored_file
def test_a_header_value_of_another_type_or_out_of_range(sweep, original):
    header, arrays = unpack(original)
    sweep(
        original,
        (
            (path, replaced(header, path, wrong), arrays)
            for path, value in leaves(header)
            for wrong in [-1 if type(value) in (int, float) else "nonsense"]
        ),
    )


@pytest.mark.parametrize(
    ("name", "array", "value", "message"),
    [
        ("classifier", "fitted/adam/squares/0", -1, "lie between 0"),
        ("rbm", "fitted/training/chains", 0.5, "0s and 1s"),
        ("rbm", "fitted/data_mean", 2, "range of bernoulli"),
        ("rbm", "fitted/training/hidden_offset", 2, "range of bernoulli"),
        ("rbm", "fitted/training/penalty_memory/mean", 2, "lie between 0"),
        ("dbm", "fitted/joint/chains/1", 2, "0s and 1s"),
        ("dbn", "fitted/stopped/training/cut_epoch/order", 999, "permutation"),
        ("dbn", "fitted/stopped/training/penalty_memory/order", 999, "permutation"),
    ],
)
def test_a_value_that_training_cannot_produce_is_named(tmp_path, name, array, value, message):
    header, arrays = unpack(STORED / "v2" / f"{name}.npz")
    arrays[array] = with_first(arrays[array], value)
    with pytest.raises(ValueError, match=f"{array} must .*{message}"):
        csrbm.load(pack(tmp_path / "altered.npz", resealed(header, arrays), arrays))


def test_the_checksum_catches_an_edit_that_leaves_a_valid_model(tmp_path):
    header, arrays = unpack(STORED / "v2" / "rbm.npz")
    weights = with_first(arrays["fitted/layer/weights"], 0.5)
    for altered in (
        (replaced(header, ("parameters", "momentum"), 0.5), arrays),
        (header, {**arrays, "fitted/layer/weights": weights}),
    ):
        with pytest.raises(ValueError, match="checksum"):
            csrbm.load(pack(tmp_path / "altered.npz", *altered))


def test_a_format_1_file_saved_after_set_params_opens_with_a_warning(tmp_path, digits):
    header, arrays = unpack(STORED / "v1" / "rbm.npz")
    changed = replaced(header, ("content", "params", "n_components"), 99)
    with pytest.warns(UserWarning, match="n_components is now 99"):
        model = csrbm.load(pack(tmp_path / "rbm.npz", changed, arrays))
    expected = csrbm.load(STORED / "v1" / "rbm.npz").transform(digits[0])
    assert_allclose(model.transform(digits[0]), expected)


@pytest.mark.parametrize("name", ["transform", "_trainer", "__class__", "components_"])
def test_a_file_cannot_replace_a_method_or_the_checked_state(tmp_path, name):
    header, arrays = unpack(STORED / "v2" / "rbm.npz")
    header["attributes"][name] = 1
    with pytest.raises(ValueError, match=f"attributes/{name} must not replace"):
        csrbm.load(pack(tmp_path / "altered.npz", resealed(header, arrays), arrays))


def test_a_model_that_would_not_open_again_is_not_saved(tmp_path, digits):
    rbm, path = csrbm.RBM(4, n_iter=1).fit(digits[0]), tmp_path / "rbm.npz"
    rbm.save(path)
    good = path.read_bytes()
    rbm.components_[0, 0] = np.nan
    with pytest.raises(ValueError, match="weights must be finite"):
        rbm.save(path)
    assert path.read_bytes() == good
