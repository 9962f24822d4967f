"""Score text alignment and source retrieval on data in PAN's layout."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

import ir_measures

from clsearch.errors import ClsearchError
from clsearch.evaluation import plagdet
from clsearch.evaluation.plagdet import Features, Scores
from clsearch.formats.pan import Feature, Pair, read_features, read_stored
from clsearch.index import Index
from clsearch.lexicon import Lexicon
from clsearch.progress import Progress, silent
from clsearch.reuse import Passage, Technique, align, check_each

_VERBATIM = "verbatim"
_PARAPLAG_LABELS = {
    "CPY": _VERBATIM,
    "DEL": Technique.DELETING,
    "ADD": Technique.ADDING,
    "LPR": Technique.CHANGING_FORMS,
    "SHF": Technique.REORDERING,
    "CCT": Technique.JOINING,
    "SSP": Technique.SPLITTING,
    "SEP": Technique.SPLITTING,
    "SYN": Technique.SYNONYMS,
    "HPR": Technique.HEAVY_PARAPHRASE,
}


@dataclass(frozen=True)
class AlignmentScores:
    micro: Scores
    macro: Scores
    recall_by_label: Mapping[str, float]
    """Macro recall of the cases that carry each label."""
    cases_by_label: Mapping[str, int]
    pairs_without_case: int
    false_alarms: int
    """Pairs without a case that have a detection."""


@dataclass(frozen=True)
class Naming:
    """How one technique's name agrees with ParaPlag's labels, over the cases that were found."""

    labelled: int
    precision: float
    recall: float


def align_pairs(
    folder: Path, pairs: Sequence[Pair], model: str | Lexicon | None = None, progress: Progress = silent
) -> Iterator[tuple[Pair, list[Passage]]]:
    """The pairs of one suspicious text are aligned together: a sentence goes to its best source."""
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for pair in pairs:
        groups[pair.suspicious].append(pair.source)
        for path in (folder / "susp" / pair.suspicious, folder / "src" / pair.source):
            if not path.is_file():
                raise ClsearchError(f"{path} is listed among the pairs, but is not there")
    documents = (
        (read_stored(folder / "susp", name), [read_stored(folder / "src", source) for source in sources])
        for name, sources in groups.items()
    )
    for done, (name, found) in enumerate(zip(groups, align(documents, model=model), strict=True), 1):
        yield from ((Pair(name, source), passages) for source, passages in found.items())
        progress("Aligning texts", done, len(groups))


def detections_of(passages: Sequence[Passage]) -> list[Feature]:
    return [Feature(*each.span, *each.source_span, (each.kind, *each.techniques)) for each in passages]


def read_truth(folder: Path, pairs: Sequence[Pair]) -> dict[Pair, list[Feature]]:
    return {pair: read_features(folder / "truth" / pair.file_name, "plagiarism") for pair in pairs}


def evaluate_alignment(cases: Features, detections: Features) -> AlignmentScores:
    labels = Counter(label for features in cases.values() for case in features for label in case.labels)
    recalls = {
        label: plagdet.mean_share(
            {pair: [case for case in features if label in case.labels] for pair, features in cases.items()},
            detections,
        )
        for label in sorted(labels)
    }
    honest = [pair for pair, features in cases.items() if not features]
    return AlignmentScores(
        plagdet.micro(cases, detections),
        plagdet.macro(cases, detections),
        recalls,
        dict(labels),
        len(honest),
        sum(bool(detections.get(pair)) for pair in honest),
    )


def evaluate_naming(cases: Features, passages: Mapping[Pair, Sequence[Passage]]) -> dict[str, Naming]:
    """Compares the labels of each case with the techniques seen in the sentences that overlap it."""
    labelled, named, agreed = Counter[str](), Counter[str](), Counter[str]()
    for pair, features in cases.items():
        rewrites = [
            Feature(each.start, each.end, each.source_start, each.source_end, each.techniques or (_VERBATIM,))
            for passage in passages.get(pair, ())
            for each in passage.sentences
        ]
        for case in features:
            wanted = {_PARAPLAG_LABELS[label] for label in case.labels if label in _PARAPLAG_LABELS}
            seen = {name for rewrite in plagdet.meeting(case, rewrites) for name in rewrite.labels}
            if wanted and seen:
                labelled.update(wanted)
                named.update(seen)
                agreed.update(wanted & seen)
    return {
        str(name): Naming(count, agreed[name] / max(named[name], 1), agreed[name] / count)
        for name, count in sorted(labelled.items())
    }


def evaluate_sources(
    index: Index, folder: Path, cases: Features, progress: Progress = silent
) -> dict[str, float]:
    """Ranks sources as `check` lists them. An indexed document stands for the source with its file name."""
    relevant: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for pair, features in cases.items():
        if features:
            relevant[pair.suspicious][PurePath(pair.source).stem] = 1
    if not relevant:
        raise ClsearchError(f"{folder / 'truth'} holds no cases")
    run = {
        each.document.id: {PurePath(source.id).stem: -float(rank) for rank, source in enumerate(each.sources)}
        for each in check_each(
            [read_stored(folder / "susp", name) for name in relevant], index, progress=progress
        )
    }
    measures = {"MAP": ir_measures.AP, "precision": ir_measures.SetP, "recall": ir_measures.SetR}
    values = ir_measures.calc_aggregate(measures.values(), relevant, run)
    return {name: values[measure] for name, measure in measures.items()}
