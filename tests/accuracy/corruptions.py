"""Corruptions of a scan: functions of its points, their laser indices and a random generator."""

import numpy as np


def sample_directions(random, count):
    vectors = random.normal(size=(count, 3))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def add_noise(points, _laser_indices, random):
    return points + random.normal(0, 0.03, points.shape)


def apply_tilt(points, _laser_indices, random):
    """Rotates by 5 degrees about a random horizontal axis, by Rodrigues' formula."""
    azimuth, angle = random.uniform(0, 2 * np.pi), np.radians(5)
    axis = np.array([np.cos(azimuth), np.sin(azimuth), 0])
    return (
        points * np.cos(angle)
        + np.cross(axis, points) * np.sin(angle)
        + np.outer(points @ axis, axis) * (1 - np.cos(angle))
    )


def add_near_outliers(points, _laser_indices, random):
    count = round(len(points) * 0.05)
    offsets = sample_directions(random, count) * random.random((count, 1)) ** (1 / 3)
    return np.vstack([points, random.choice(points, count) + offsets])


def add_far_outliers(points, _laser_indices, random):
    return np.vstack([points, points.mean(0) + 30 * sample_directions(random, 5)])


def add_ground(points, _laser_indices, random):
    low, high = points.min(0) - [0.5, 0.5, 0.05], points.max(0) + 0.5
    high[2] = low[2] + 0.05
    return np.vstack([points, random.uniform(low, high, (round(len(points) * 0.15), 3))])


def occlude_half(points, _laser_indices, random):
    lateral_offsets = points @ np.cross(points.mean(0), [0, 0, random.choice([-1, 1])])
    return points[lateral_offsets <= np.median(lateral_offsets)]


FAR_OUTLIERS = "5 outliers at 30 m"
CORRUPTIONS = {
    "3 cm noise": add_noise,
    "5% outliers within 1 m": add_near_outliers,
    "5 degree tilt": apply_tilt,
    "ground patch": add_ground,
    "1 laser in 2": lambda points, laser_indices, _: points[laser_indices % 2 == 0],
    "1 laser in 4": lambda points, laser_indices, _: points[laser_indices % 4 == 0],
    "50% occlusion": occlude_half,
    FAR_OUTLIERS: add_far_outliers,
}
