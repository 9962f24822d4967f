from dataclasses import asdict

from clsearch.cli.options import IndexOption, JsonOption, ModelOption, StoreOption, open_index
from clsearch.cli.output import console, note, print_json, print_table, showing_progress


def tune(
    as_json: JsonOption = False,
    store: StoreOption = None,
    name: IndexOption = None,
    model: ModelOption = None,
) -> None:
    """Fit ISTS to the index's citations, for `influence`, `search --influence` and `search --profile tuned`.

    Example: clsearch tune
    """
    from clsearch import influence

    with showing_progress() as progress:
        tuning = influence.tune(open_index(store, name, model, progress))
    if as_json:
        print_json(asdict(tuning))
    else:
        fitted, held_out = (
            "–".join(map(str, dict.fromkeys(span))) for span in (tuning.fitted_years, tuning.held_out_years)
        )
        out, profile = console(), tuning.profile
        out.print(f"Fitted on {fitted}. Correlation with citations in {held_out}, held out:\n")
        rows = zip(
            ["ISTS", "implicit links"],
            vars(tuning.default).values(),
            vars(tuning.fitted).values(),
            strict=True,
        )
        print_table(
            ["", "default", "fitted", "gain"],
            ([label, old, new, f"{new - old:+.3f}"] for label, old, new in rows),
        )
        for kept in tuning.kept_defaults:
            out.print(f"The default {kept} are kept: the fitted ones were no better.")
        out.print(
            "\nWeights: " + ", ".join(f"{part} {weight:.2f}" for part, weight in profile.weights.items())
        )
        out.print(f"Implicit links: ISTS from {profile.lower:.2f} to {profile.upper:.2f}")
    note(*tuning.notes)
