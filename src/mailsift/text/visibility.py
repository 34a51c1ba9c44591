"""Taking out of a parsed page the text that its reader cannot see."""

import re
from contextlib import suppress
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from mailsift.text.styles import UNKNOWN, WHITE, Colour, Style, blends_in, parse_colour, parse_style

_STYLED = "[style],[color],[bgcolor],[background],[hidden],body[text]"
_STYLE_CHARACTERS = 2000
_SHEET_CHARACTERS = 200_000
# Each rule is a search of the whole page.
_SHEET_RULES = 50
_SHEET_TOKEN = re.compile(r"([^{}]*)([{}]|\Z)")
_SHEET_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
# Tags, classes and ids, alone or one inside another. Others depend on the client, or are slow to match.
_SIMPLE_SELECTOR = re.compile(r"[\w.#-]{1,80}(?: [\w.#-]{1,80})?", re.ASCII)
_PLAIN = Style()


def remove_hidden(page: LexborHTMLParser) -> int:
    """Returns how many characters of text were hidden."""
    sheet = "".join([node.text() for node in page.tags("style")])[:_SHEET_CHARACTERS]
    styled = _styled_nodes(page, sheet)
    # A sheet may paint a background by a rule that is not followed here.
    canvas = UNKNOWN if "background" in sheet else WHITE
    backgrounds = list(islice({style.background for _, style in styled.values() if style.background}, 20))
    backgrounds.append(canvas)
    if page.body is None or not any(
        _may_hide(style, backgrounds) for style in {s for _, s in styled.values()}
    ):
        return 0

    hidden = 0
    pending: list[tuple[LexborNode, bool, Colour, Colour]] = [(page.body, False, UNKNOWN, canvas)]
    while pending:
        node, tiny, colour, background = pending.pop()
        style = styled[node.mem_id][1] if node.mem_id in styled else _PLAIN
        if style.removed:
            hidden += _remove(node)
            continue
        # Sizes and colours are inherited: layouts set size 0 on a box and a real size on the text inside.
        tiny = tiny if style.tiny is None else style.tiny
        colour = style.colour or (UNKNOWN if node.tag == "a" else colour)
        background = style.background or background
        unseen = tiny or blends_in(colour, background)
        for child in list(node.iter(include_text=unseen)):
            if child.is_text_node:
                hidden += _remove(child)
            else:
                pending.append((child, tiny, colour, background))
    return hidden


def _remove(node: LexborNode) -> int:
    length = len("".join(node.text().split()))
    node.decompose(recursive=False)
    return length


def _may_hide(style: Style, backgrounds: list[Colour]) -> bool:
    colour = style.colour
    return bool(style.removed or style.tiny or (colour and any(blends_in(colour, b) for b in backgrounds)))


def _styled_nodes(page: LexborHTMLParser, sheet: str) -> dict[int, tuple[LexborNode, Style]]:
    styled: dict[int, tuple[LexborNode, Style]] = {}
    for selector, style in islice(_sheet_rules(sheet), _SHEET_RULES):
        with suppress(SelectolaxError):
            for node in page.css(selector):
                styled[node.mem_id] = node, _over(styled.get(node.mem_id, (node, _PLAIN))[1], style)
    for node in page.css(_STYLED):
        style = _own_style(node.attributes)
        if node.mem_id in styled:
            style = _over(styled[node.mem_id][1], style)
        styled[node.mem_id] = node, style
    return styled


def _own_style(attributes: dict[str, str | None]) -> Style:
    style = parse_style((attributes.get("style") or "")[:_STYLE_CHARACTERS])
    if attributes.keys().isdisjoint(("color", "text", "bgcolor", "background", "hidden")):
        return style
    colour = parse_colour((attributes.get("color") or attributes.get("text") or "")[:40])
    background = (
        UNKNOWN if attributes.get("background") else parse_colour((attributes.get("bgcolor") or "")[:40])
    )
    return _over(Style("hidden" in attributes, None, colour, background), style)


def _over(under: Style, over: Style) -> Style:
    tiny = under.tiny if over.tiny is None else over.tiny
    return Style(
        under.removed or over.removed, tiny, over.colour or under.colour, over.background or under.background
    )


def _sheet_rules(sheet: str) -> list[tuple[str, Style]]:
    """The rules that hold on any screen, so none inside @media, and that bear on visibility."""
    rules = []
    depth, selectors = 0, ""
    for text, brace in _SHEET_TOKEN.findall(_SHEET_COMMENT.sub("", sheet))[: 40 * _SHEET_RULES]:
        if brace == "{":
            depth, selectors = depth + 1, text.rpartition(";")[2]
            continue
        if depth == 1 and (style := parse_style(text[:_STYLE_CHARACTERS])) != _PLAIN:
            simple = [
                name for name in map(str.strip, selectors.split(",")[:20]) if _SIMPLE_SELECTOR.fullmatch(name)
            ]
            if simple:
                rules.append((",".join(simple), style))
        depth, selectors = max(depth - 1, 0), ""
    return rules
