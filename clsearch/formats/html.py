"""HTML as a browser would lay it out, with what its styles hide marked as hidden."""

import re
from dataclasses import dataclass, replace

from lxml import etree

from clsearch.formats import limits
from clsearch.formats.archives import Element, local_name
from clsearch.formats.decoding import BOM
from clsearch.formats.prose import LINE, PARAGRAPH, SMALLEST_VISIBLE_PT, Prose, ProseWriter, is_white
from clsearch.formats.sources import Source
from clsearch.formats.values import as_language

Style = dict[str, str]

_NOT_TEXT = {"title", "script", "style", "template", "noscript", "del"}
_BLOCKS = """p div h1 h2 h3 h4 h5 h6 ul ol dl table pre blockquote hr
    section article aside header footer nav main figure figcaption address center details summary form
    fieldset legend"""
_GAPS = dict.fromkeys(_BLOCKS.split(), PARAGRAPH) | dict.fromkeys(
    ["br", "li", "dt", "dd", "caption", "option"], LINE
)
_POINTS = {"pt": 1, "px": 0.75, "em": 12, "rem": 12, "%": 0.12, "": 0.75}
_WHITESPACE = re.compile(r"[ \t\r\n\f]+")


@dataclass(frozen=True)
class _Look:
    """What an element inherits."""

    removed: bool = False
    tiny: bool = False
    white: bool = False
    on_colour: bool = False
    preformatted: bool = False

    def under(self, style: Style) -> "_Look":
        look = self
        if (
            style.get("display") == "none"
            or style.get("visibility") == "hidden"
            or style.get("opacity") == "0"
        ):
            look = replace(look, removed=True)
        if size := re.fullmatch(r"(\d*\.?\d+)(pt|px|r?em|%|)", style.get("font-size", "")):
            look = replace(look, tiny=float(size[1]) * _POINTS[size[2]] < SMALLEST_VISIBLE_PT)
        if colour := style.get("color"):
            look = replace(look, white=_is_white(colour))
        if background := style.get("background-color") or style.get("background"):
            shows_through = background in ("transparent", "none")
            look = look if shows_through else replace(look, on_colour=not _is_white(background))
        return look


def read_html(source: Source) -> Prose:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Browsers show what follows the closing tags, and the parser would drop it.
    markup = re.sub(r"(?i)</(?:body|html)\s*>", "", source.read_text().removeprefix(BOM))
    root: Element = etree.fromstring(markup.encode() or b" ", parser)
    if root is None:
        return Prose("")
    title = " ".join((root.findtext("head/title") or "").split())
    return replace(rendered(root), title=title, lang=as_language(root.get("lang", "")), page_starts=())


def rendered(root: Element) -> Prose:
    rules = _simple_rules(" ".join(sheet.text or "" for sheet in root.iter("style")))
    writer = ProseWriter()

    def write(text: str | None, look: _Look) -> None:
        if text:
            hidden = look.removed or look.tiny or (look.white and not look.on_colour)
            writer.write(text if look.preformatted else _WHITESPACE.sub(" ", text), hidden=hidden)

    def visit(element: Element, inherited: _Look, depth: int) -> None:
        tag = local_name(element)
        if tag in _NOT_TEXT:
            return
        if depth > limits.NESTING:
            raise limits.too_deep()
        look = inherited.under(_style(element, tag, rules)) if rules or element.attrib else inherited
        look = replace(look, preformatted=True) if tag == "pre" else look
        if tag == "tr":
            writer.next_row()
        elif tag in ("td", "th"):
            writer.next_cell()
        gap = LINE if tag == "tr" else _GAPS.get(tag, "")
        writer.gap(gap)
        write(element.text, look)
        for child in element:
            visit(child, look, depth + 1)
            write(child.tail, look)
        writer.gap(gap)

    visit(root, _Look(), 0)
    return writer.finish()


def _style(element: Element, tag: str, rules: dict[str, Style]) -> Style:
    style = {"color": element.get("color", "").lower(), "background": element.get("bgcolor", "").lower()}
    if element.get("hidden") is not None:
        style["display"] = "none"
    classes = [f"{prefix}.{name}" for name in element.get("class", "").split() for prefix in ("", tag)]
    for selector in (tag, *classes, f"#{element.get('id')}"):
        style |= rules.get(selector, {})
    return style | _declarations(element.get("style", ""))


def _simple_rules(css: str) -> dict[str, Style]:
    """The rules by selector, less those under an @media and the like, which hold only sometimes."""
    rules: dict[str, Style] = {}
    depth, selectors = 0, ""
    for text, brace in re.findall(r"([^{}]*)([{}]|$)", re.sub(r"(?s)/\*.*?(?:\*/|$)|<!--|-->", "", css)):
        if brace == "{":
            depth, selectors = depth + 1, text if depth == 0 else ""
        elif brace:
            declared = _declarations(text)
            for selector in selectors.split(","):
                rules.setdefault(selector.strip(), {}).update(declared)
            depth, selectors = max(depth - 1, 0), ""
    return rules


def _declarations(css: str) -> Style:
    pairs = (part.partition(":") for part in css.lower().replace("!important", "").split(";"))
    return {name.strip(): value.strip() for name, _, value in pairs}


def _is_white(colour: str) -> bool:
    named = re.fullmatch(r"white|transparent|#fff|rgba?\((?:2[45]\d[, ]*){3}[\d. ]*\)", colour)
    return bool(named) or is_white(colour)
