"""Many writers on one cluster, and writers that die."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from clsearch import ClsearchError, Document
from clsearch.stores import open_store
from clsearch.stores.cluster import Connection, builds


def test_machines_that_create_write_and_delete_at_once_keep_the_counts_right(cluster, kit):
    name = kit.name()

    def machine(seed):
        store = kit.open(
            cluster, kit.documents(6, seed, f"own{seed}-") + kit.documents(4, seed, "shared"), name
        )
        with store.writing() as writer:
            writer.delete([f"own{seed}-0", f"own{seed}-1"])
            writer.put(*kit.entries(kit.documents(4, seed + 10, "shared")))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(machine, range(3)))
    assert len(kit.assert_consistent(open_store(cluster, name), orphans=True)) == 3 * 4 + 4
    assert len(builds.existing(Connection(cluster), name)) == 1


def test_a_writer_killed_at_any_step_is_made_good_by_the_next(cluster, kit, monkeypatch):
    monkeypatch.setattr("clsearch.stores.cluster.writer.ABANDONED_SECONDS", -1)
    name = kit.name()
    survivor = kit.open(cluster, [Document("a", "pump 1000"), Document("b", "pump")], name)
    for steps in count():
        dying = open_store(cluster, name)
        request, writes = dying.connection.request, count()

        def until_killed(method, path, *rest, request=request, writes=writes, steps=steps, **options):
            if "_bulk" in path and next(writes) >= steps:
                raise SystemExit
            return request(method, path, *rest, **options)

        dying.connection.request = until_killed
        try:
            kit.put(dying, [Document("a", f"pump {2000 + steps}")])
            break
        except SystemExit:
            with survivor.reading() as view:  # even before the repair, a document's terms are all there
                assert all(len(view.terms(each.ids)) == len(each.ids) for _, each in view.scan())
            kit.put(survivor, [])
            assert len(kit.assert_consistent(survivor)) == 2
    assert steps > 5


def test_a_term_survives_when_one_machine_drops_it_as_another_takes_it_up(cluster, kit):
    name = kit.name()
    first, second = kit.open(cluster, [Document("a", "titanium")], name), open_store(cluster, name)
    request = first.connection.request

    def late(method, path, body=None, **options):
        if isinstance(body, bytes) and body.startswith(b'{"delete":{"_id":"term:'):
            kit.put(second, [Document("b", "titanium")])
        return request(method, path, body, **options)

    first.connection.request = late
    with first.writing() as writer:
        writer.delete(["a"])
    assert set(kit.assert_consistent(second)) == {"b"}


def test_documents_that_another_program_deletes_are_counted_out(cluster, kit):
    store = kit.open(cluster, [Document("a", "pump"), Document("b", "valve")])
    store.connection.request("DELETE", f"/{store.name}/_doc/a")
    kit.put(store, [])
    assert set(kit.assert_consistent(store)) == {"b"}


def test_a_writer_on_a_replaced_index_fails_and_creates_nothing(cluster, kit, no_waiting):
    store = kit.open(cluster)
    with store.writing() as late:
        with store.replacing() as replacement:
            replacement.draft.create(kit.settings, {})
        with pytest.raises(ClsearchError, match="rebuilt or deleted meanwhile"):
            late.put(*kit.entries([Document("a", "pump")]))
    assert len(store.connection.request("GET", f"/{store.name}*/_alias")) == 2
