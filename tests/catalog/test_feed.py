from ccsd.catalog.feed import Feed, FeedReader


def test_each_reader_gets_every_change_once_and_learns_of_a_gap():
    feed = Feed()
    quick, slow = FeedReader(feed), FeedReader(feed)
    for round in range(3):
        for number in range(4000):
            feed.publish("files", str(number))
        assert [change.number - round * 4000 for change in quick.take()] == list(range(1, 4001))
    assert slow.take() is None
    assert quick.take() == slow.take() == []
