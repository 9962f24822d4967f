"""Finding verbatim, paraphrased and translated reuse."""

from clsearch.reuse.apparatus import Zone
from clsearch.reuse.checking import align, check, check_each
from clsearch.reuse.results import Check, Kind, Passage, Source, Technique

__all__ = ["Check", "Kind", "Passage", "Source", "Technique", "Zone", "align", "check", "check_each"]
