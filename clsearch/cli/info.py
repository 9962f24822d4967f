from dataclasses import asdict

from clsearch.cli.options import IndexOption, JsonOption, StoreOption, open_index
from clsearch.cli.output import print_json, print_table


def info(as_json: JsonOption = False, store: StoreOption = None, name: IndexOption = None) -> None:
    """Show what an index holds, how it was built, and the state of its cluster.

    Example: clsearch info --json
    """
    from clsearch.influence import freshness

    index = open_index(store, name)
    facts = asdict(index.info())
    with index.store.reading() as view:
        if scores := freshness(view):
            facts["scores"] = scores
    if as_json:
        print_json(facts)
    else:
        facts |= facts.pop("engine")
        print_table(["", ""], ((name.replace("_", " "), _spelled(value)) for name, value in facts.items()))


def _spelled(value: object) -> object:
    return ", ".join(f"{name} {each}" for name, each in value.items()) if isinstance(value, dict) else value
