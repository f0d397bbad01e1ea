"""The saved model format: an uncompressed ``.npz`` archive of arrays and a JSON tree that refers to them."""

import json
import zipfile
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from tagsmith import atomic
from tagsmith.errors import TagsmithError, format_error
from tagsmith.tagger.stored_types import TYPES_BY_CLASS, TYPES_BY_NAME, VERSION_1_TYPES_BY_NAME, StoredType

FORMAT_VERSION = 2
_TREE_ARRAY_NAME = "tagsmith"

type Arrays = dict[str, Any]


def check_replaceable(path: Path) -> None:
    """Raise ``TagsmithError`` unless ``path`` is a new file in an existing directory, an empty file or a model."""
    atomic.check_replaceable(path, "model", _is_model_file)


def write_state(path: Path, state: dict[str, Any]) -> None:
    """Write ``state`` to ``path`` atomically. Its values are estimators, arrays, sparse matrices or JSON values."""
    check_replaceable(path)
    arrays: Arrays = {}
    tree = {
        "version": FORMAT_VERSION,
        "state": {name: _serialize_value(value, arrays) for name, value in state.items()},
    }
    arrays[_TREE_ARRAY_NAME] = np.frombuffer(json.dumps(tree).encode(), np.uint8)
    with atomic.replace_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


@contextmanager
def open_state(path: Path) -> Generator[dict[str, Any]]:
    """Yield the state saved at ``path``.

    Any exception other than ``TagsmithError``, including one that the caller's block raises while it validates the
    state, is reported as a damaged file.
    """
    try:
        file = path.open("rb")
    except OSError as error:
        raise TagsmithError(f"cannot read {path}: {format_error(error)}") from error
    with file:
        if not _is_model_file(path):
            raise TagsmithError(f"{path} is not a tagsmith model")
        try:
            arrays = np.load(file, allow_pickle=False)
            tree = json.loads(arrays[_TREE_ARRAY_NAME].tobytes())
            if (version := tree["version"]) > FORMAT_VERSION:
                raise TagsmithError(
                    f"{path} was saved by a newer tagsmith (format version {version}): upgrade to open it"
                )
            types_by_name = VERSION_1_TYPES_BY_NAME if version == 1 else TYPES_BY_NAME
            yield {name: _deserialize_value(value, arrays, types_by_name) for name, value in tree["state"].items()}
        except TagsmithError:
            raise
        except Exception as error:
            raise TagsmithError(f"{path} is a damaged tagsmith model: {format_error(error)}") from error


def _is_model_file(path: Path) -> bool:
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            is_uncompressed = all(member.compress_type == zipfile.ZIP_STORED for member in archive.infolist())
            return is_uncompressed and f"{_TREE_ARRAY_NAME}.npy" in archive.namelist()
    except zipfile.BadZipFile:
        return False


def _serialize_value(value: Any, arrays: Arrays) -> Any:
    """Return the JSON node of ``value``, adding its arrays to ``arrays``. A shared array is stored once."""
    if isinstance(value, BaseEstimator):
        return _serialize_estimator(value, arrays)
    if sparse.issparse(value):
        matrix = sparse.csr_array(value)
        components = matrix.data, matrix.indices, matrix.indptr
        return {"csr": [_serialize_value(component, arrays) for component in components], "shape": matrix.shape}
    if isinstance(value, np.ndarray):
        name = next((name for name, array in arrays.items() if array is value), str(len(arrays)))
        arrays[name] = value
        return {"array": name}
    return value.item() if isinstance(value, np.generic) else value


def _serialize_estimator(estimator: BaseEstimator, arrays: Arrays) -> dict[str, Any]:
    """Return the JSON node of ``estimator``. Attributes that start with an underscore are caches, and are omitted."""
    class_name = type(estimator).__name__
    if (stored_type := TYPES_BY_CLASS.get(type(estimator))) is None:
        raise TagsmithError(f"cannot save the model: the class {class_name} has no row in STORED_TYPES")
    fields = stored_type.fields_by_attribute
    attributes = {name: value for name, value in vars(estimator).items() if not name.startswith("_")}
    if unknown := attributes.keys() - fields.keys():
        raise TagsmithError(f"cannot save the model: {class_name}.{min(unknown)} has no field in STORED_TYPES")
    state = {fields[name]: _serialize_value(value, arrays) for name, value in attributes.items()}
    return {"model": stored_type.name, "state": state}


def _deserialize_value(value: Any, arrays: Arrays, types_by_name: dict[str, StoredType]) -> Any:
    match value:
        case {"model": name, "state": state}:
            return _deserialize_estimator(name, state, arrays, types_by_name)
        case {"csr": components, "shape": shape}:
            matrix = sparse.csr_array(
                tuple(_deserialize_value(component, arrays, types_by_name) for component in components),
                shape=tuple(shape),
            )
            matrix.check_format(full_check=True)  # SciPy's compiled routines do not bounds-check the indices
            return matrix
        case {"array": name}:
            return arrays[name]
    return value


def _deserialize_estimator(
    type_name: str, state: dict[str, Any], arrays: Arrays, types_by_name: dict[str, StoredType]
) -> Any:
    """Return an estimator. The attribute of a field that ``state`` lacks stays unset, so its class default applies."""
    if (stored_type := types_by_name.get(type_name)) is None:
        raise ValueError(f"unknown type {type_name!r}")
    attributes = stored_type.attributes_by_field
    if unknown := state.keys() - attributes.keys():
        raise ValueError(f"unknown field {min(unknown)!r} in type {type_name!r}")
    estimator: Any = object.__new__(stored_type.estimator_class)
    vars(estimator).update(
        {attributes[name]: _deserialize_value(value, arrays, types_by_name) for name, value in state.items()}
    )
    return estimator
