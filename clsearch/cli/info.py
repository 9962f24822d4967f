from dataclasses import asdict

from clsearch.cli.options import IndexOption, JsonOption, StoreOption, open_index
from clsearch.cli.output import print_json, print_table


def info(as_json: JsonOption = False, store: StoreOption = None, name: IndexOption = None) -> None:
    """Show what an index holds and how it was built.

    Example: clsearch info --json
    """
    facts = asdict(open_index(store, name).info())
    if as_json:
        print_json(facts)
    else:
        print_table(["", ""], ((name.replace("_", " "), _spelled(value)) for name, value in facts.items()))


def _spelled(value: object) -> object:
    return ", ".join(f"{name} {each}" for name, each in value.items()) if isinstance(value, dict) else value
