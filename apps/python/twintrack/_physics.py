"""Physical columns from the stored ones. Those that `twintrack export` has too come from its own formulas."""

import numpy as np

from . import _core
from ._arrays import Array, Arrays

NO_ROW = 0xFFFFFFFF
_NO_PERIGEE = 4  # the bit of `flags`


def rows_or_none(indices: Array) -> Array:
    """Stored indices, with -1 for none."""
    return np.where(indices == NO_ROW, -1, indices.astype(np.int64))


def unpacked(triangles: Array) -> Array:
    """Symmetric matrices from their lower triangles, which are stored row by row."""
    size = int(np.sqrt(2 * triangles.shape[1]))
    rows, columns = np.tril_indices(size)
    places = np.empty((size, size), np.intp)
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    return np.take(triangles, places, axis=1)


def with_position_errors(columns: Arrays) -> Arrays:
    """The columns of vertices or decays, with their covariance as a matrix and its roots as errors."""
    others = dict(columns)
    covariance = unpacked(others.pop("covariance"))
    errors = {f"sigma_{axis}": np.sqrt(covariance[:, i, i]) for i, axis in enumerate("xyz")}
    return others | errors | {"covariance": covariance}


def track_parameters(stored: Arrays, point: str) -> Arrays:
    """Momentum, position and covariance at "inner", "outer" or "perigee", and the impact parameters if they are stored.

    What was not measured is NaN: the size of the momentum without a field, and all of a perigee that was not reached.
    """
    columns = _at_perigee(stored) if point == "perigee" else _at_end(stored, point)
    columns["pt"][columns["q"] == 0] = np.nan
    pt, phi = columns["pt"], columns["phi"]
    columns |= {"px": pt * np.cos(phi), "py": pt * np.sin(phi), "pz": pt * np.sinh(columns["eta"])}
    if "perigee" in stored:
        impact = _without_unreached(stored, stored["perigee"][:, :2])
        errors = _without_unreached(stored, np.sqrt(stored["perigee_covariance"][:, [0, 2]]))
        columns |= {"d0": impact[:, 0], "z0": impact[:, 1], "sigma_d0": errors[:, 0], "sigma_z0": errors[:, 1]}
    return columns


def _without_unreached(stored: Arrays, rows: Array) -> Array:
    masked = rows.copy()
    masked[(stored["flags"] & _NO_PERIGEE) != 0] = np.nan
    return masked


def _kinematics(rows: Array) -> Arrays:
    columns = dict(zip(("pt", "eta", "phi", "q", "x", "y", "z"), rows.T.copy(), strict=True))
    return columns | {"q": np.nan_to_num(columns["q"]).astype(np.int32)}


def _at_perigee(stored: Arrays) -> Arrays:
    parameters = _without_unreached(stored, stored["perigee"])
    return _kinematics(_without_unreached(stored, _core.perigee_kinematics(parameters, stored["perigee_beam"]))) | {
        "theta": parameters[:, 3],
        "q_over_p": parameters[:, 4],
        "covariance": unpacked(_without_unreached(stored, stored["perigee_covariance"])),
    }


def _at_end(stored: Arrays, end: str) -> Arrays:
    """The stored sin(phi), tan(lambda) and q/pT become phi, theta and q/p, so that every point has the same angles."""
    state = stored[end + "_state"]
    sin_phi, tan_lambda, q_over_pt = state[:, 4:].T.astype(np.float64)
    cos_lambda = 1 / np.hypot(1, tan_lambda)
    columns = _kinematics(_core.state_kinematics(state)) | {
        "theta": np.arctan2(1, tan_lambda).astype(np.float32),
        "q_over_p": (q_over_pt * cos_lambda).astype(np.float32),
        "alpha": state[:, 0],
    }
    if end + "_covariance" not in stored:
        return columns
    jacobian = np.tile(np.eye(5), (len(state), 1, 1))
    jacobian[:, 2, 2] = 1 / np.sqrt(1 - sin_phi**2)
    jacobian[:, 3, 3] = -(cos_lambda**2)
    jacobian[:, 4, 3] = -q_over_pt * tan_lambda * cos_lambda**3
    jacobian[:, 4, 4] = cos_lambda
    covariance = jacobian @ unpacked(stored[end + "_covariance"]) @ jacobian.swapaxes(1, 2)
    return columns | {"covariance": ((covariance + covariance.swapaxes(1, 2)) / 2).astype(np.float32)}
