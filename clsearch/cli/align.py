"""`align`, and the scoring of its results: PAN's text alignment task."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from clsearch.cli.options import JsonOption, ModelOption
from clsearch.cli.output import print_json, print_table, showing_progress

FolderArgument = Annotated[
    Path, typer.Argument(metavar="DIR", help="A folder in PAN's layout: pairs, susp/ and src/.")
]
PairsOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Use these pairs, not DIR/pairs.")]


def align(
    folder: FolderArgument,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Gets one XML file for each pair.")],
    pairs: PairsOption = None,
    as_json: JsonOption = False,
    model: ModelOption = None,
) -> None:
    """Find the reused passages in given pairs of texts, and write them in PAN's format.

    Example: clsearch align pan13 --out detections
    """
    from clsearch.evaluation.reuse import align_pairs, detections_of
    from clsearch.formats.pan import detections_xml, read_pairs

    listed = read_pairs(pairs or folder / "pairs")
    out.mkdir(parents=True, exist_ok=True)
    counts = {"pairs": len(listed), "pairs_with_reuse": 0, "passages": 0}
    with showing_progress() as progress:
        for pair, passages in align_pairs(folder, listed, model, progress):
            (out / pair.file_name).write_text(detections_xml(pair, detections_of(passages)), "utf-8")
            counts["pairs_with_reuse"] += bool(passages)
            counts["passages"] += len(passages)
    if as_json:
        print_json(counts)
    else:
        print_table([name.replace("_", " ") for name in counts], [list(counts.values())])


def evaluate_align(
    folder: FolderArgument,
    detections: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Score these XML files. Default: align now.")
    ] = None,
    pairs: PairsOption = None,
    as_json: JsonOption = False,
    model: ModelOption = None,
) -> None:
    """Score text alignment against DIR/truth: plagdet, recall by technique, and false alarms.

    Example: clsearch evaluate align pan13 --detections detections
    """
    from clsearch.evaluation import reuse
    from clsearch.formats.pan import read_features, read_pairs

    listed = read_pairs(pairs or folder / "pairs")
    cases = reuse.read_truth(folder, listed)
    if detections:
        found = {pair: read_features(detections / pair.file_name, "detected-plagiarism") for pair in listed}
        naming = {}
    else:
        with showing_progress() as progress:
            passages = dict(reuse.align_pairs(folder, listed, model, progress))
        found = {pair: reuse.detections_of(each) for pair, each in passages.items()}
        naming = reuse.evaluate_naming(cases, passages)
    scores = reuse.evaluate_alignment(cases, found)
    if as_json:
        print_json(asdict(scores) | {"naming": {name: asdict(each) for name, each in naming.items()}})
        return
    print_table(
        ["average", "plagdet", "precision", "recall", "granularity"],
        [["micro", *asdict(scores.micro).values()], ["macro", *asdict(scores.macro).values()]],
    )
    if scores.pairs_without_case:
        rate = scores.false_alarms / scores.pairs_without_case
        print(
            f"\nFalse alarms: {scores.false_alarms} of {scores.pairs_without_case} honest pairs ({rate:.2%})"
        )
    if recalls := scores.recall_by_label:
        print()
        print_table(
            ["label", "cases", "recall"],
            ([name, scores.cases_by_label[name], recalls[name]] for name in recalls),
        )
    if naming:
        print()
        print_table(
            ["technique named", "cases", "precision", "recall"],
            ([name, *asdict(each).values()] for name, each in naming.items()),
        )
