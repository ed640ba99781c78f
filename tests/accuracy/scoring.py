"""Classification metrics over the JSON verdicts of the command line."""

import collections

import numpy as np

# A point cloud file, its true label and its cross-validation fold.
Scan = collections.namedtuple("Scan", "path label fold", defaults=["", ""])


def filter_by_label(scans, labels):
    return [scan for scan in scans if scan.label in labels]


def compute_f1(scans, verdicts, weighted=True):
    """Returns the support-weighted or macro F1. A scan without a verdict is a false negative."""
    expected = np.array([scan.label for scan in scans])
    predicted = np.array([verdict.get("label", "") for verdict in verdicts])
    labels, supports = np.unique(expected, return_counts=True)
    scores = [
        2
        * np.sum((expected == label) & (predicted == label))
        / (support + np.sum(predicted == label))
        for label, support in zip(labels, supports, strict=True)
    ]
    return np.average(scores, weights=supports if weighted else None)


def compute_label_agreement(verdicts, other_verdicts):
    pairs = zip(verdicts, other_verdicts, strict=True)
    return np.mean([a["label"] == b["label"] for a, b in pairs])


def compute_unknown_rate(verdicts):
    return np.mean([verdict.get("unknown", False) for verdict in verdicts])


def compute_auroc(in_distribution, out_of_distribution):
    """Returns the AUROC of `familiarity` as a detector of in-distribution verdicts."""
    positives, negatives = (
        np.array([verdict["familiarity"] for verdict in verdicts if verdict])
        for verdicts in (in_distribution, out_of_distribution)
    )
    return np.mean((positives[:, None] > negatives) + (positives[:, None] == negatives) / 2)
