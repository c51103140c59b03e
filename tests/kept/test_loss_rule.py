import pytest

from ccsd.kept.loss import DAY, Evidence, Loss, explain

NOW = 1000 * DAY


@pytest.mark.parametrize(
    ("age", "is_purged", "cleanup_ago", "cause"),
    [
        (0, True, None, "purge"),
        (40 * DAY, True, 0, "purge"),
        (3600, False, None, "unexplained"),
        (3600, False, 0, "unexplained"),  # no retention is below a day
        (3 * DAY, False, 0, "cleanup"),
        (3 * DAY, False, 3600, "unexplained"),  # it was still there after that cleanup
        (40 * DAY, False, None, "cleanup"),  # an interrupted cleanup writes no stamp
    ],
)
def test_only_a_marker_makes_a_loss_deliberate(age, is_purged, cleanup_ago, cause):
    cleanup = None if cleanup_ago is None else NOW - cleanup_ago
    loss = Loss(NOW, "unexplained", last_seen=NOW, witnessed=True)
    found = explain(loss, Evidence(NOW - age, is_purged, cleanup, retention_days=30))
    assert found == cause
    assert Loss(NOW, found, NOW, True).is_deliberate == is_purged
