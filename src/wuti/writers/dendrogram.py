"""Clusters as one SVG picture: for each script a dendrogram, and beside it a map."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from lxml import etree

from wuti.document.scripts import Script
from wuti.hands.clusters import Clustering, Member
from wuti.writers.xml import Element, add, new_root

_ROW, _TREE, _NAMES, _MAP, _MARGIN = 20, 280, 380, 340, 24
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#7a3fd1", "#cc79a7", "#56b4e9", "#8c6d31")
_ALONE, _STRAY = "#8a857c", "#c0281c"
_LEGEND = (
    "Works that join right of the dashed line share a colour. ! marks one that is unlike its calligrapher's others."
)


def draw_clusters(clusterings: Sequence[Clustering]) -> bytes:
    root, top = new_root("http://www.w3.org/2000/svg", "svg"), _MARGIN
    add(root, "rect", width="100%", height="100%", fill="#fffefb")
    for clustering in clusterings:
        script, sizes = Script(clustering.script), Counter(member.group for member in clustering.members)
        colours = dict(zip((group for group, size in sizes.items() if size > 1), cycle(_COLOURS), strict=False))
        add(root, "text", f"{script} {script.chinese}", x=_MARGIN, y=top + 14, **{"font-size": 19})
        part = add(root, "g", transform=f"translate({_MARGIN} {top + 36})")
        _draw_tree(part, clustering, colours)
        if mapped := len(clustering.members) > 2:
            _draw_map(add(part, "g", transform=f"translate({_TREE + _NAMES} 0)"), clustering.members, colours)
        top += 70 + max(_ROW * len(clustering.members), _MAP if mapped else 0)
    add(root, "text", _LEGEND, x=_MARGIN, y=top, fill=_ALONE)
    width, height = _TREE + _NAMES + _MAP + 2 * _MARGIN, top + _MARGIN
    root.attrib.update(
        {"width": str(width), "viewBox": f"0 0 {width} {height}", "font-family": "sans-serif", "font-size": "13"}
    )
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True)


def _name(member: Member) -> str:
    return " · ".join(filter(None, (member.work, member.calligrapher)))


def _draw_tree(parent: Element, clustering: Clustering, colours: dict[int, str]) -> None:
    tree, lines = clustering.tree, []
    scale = _TREE / max(1, tree.merges[:, 2].max(initial=0))
    ends = [(float(_TREE), _ROW * (row + 0.5)) for row in np.argsort(tree.order).tolist()]
    for first, second, distance, _ in tree.merges.tolist():
        (x0, y0), (x1, y1), x = ends[int(first)], ends[int(second)], _TREE - scale * distance
        lines.append(f"M{x0:.1f} {y0:.1f}H{x:.1f}V{y1:.1f}H{x1:.1f}")
        ends.append((x, (y0 + y1) / 2))
    add(parent, "path", d="".join(lines), fill="none", stroke="#55504a")
    cut = f"M{_TREE - scale * tree.cut:.1f} 0v{_ROW * len(clustering.members)}"
    add(parent, "path", d=cut, stroke=_ALONE, **{"stroke-dasharray": "4 4"})
    for row, member in enumerate(clustering.members):
        add(parent, "circle", cx=_TREE + 8, cy=_ROW * (row + 0.5), r=4, fill=colours.get(member.group, _ALONE))
        words = f"{'! ' if member.stray else ''}{member.work_id}  {_name(member)[:25]}"
        add(parent, "text", words, x=_TREE + 20, y=_ROW * (row + 0.5) + 4, fill=_STRAY if member.stray else None)


def _draw_map(parent: Element, members: Sequence[Member], colours: dict[int, str]) -> None:
    add(parent, "rect", width=_MAP, height=_MAP, fill="none", stroke="#ddd6c8")
    places = np.array([(member.x, member.y) for member in members])
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    places = _MAP / 2 + places * 0.42 * _MAP / max(np.abs(places).max(), 1e-6)
    for member, (x, y) in zip(members, places.round(1).tolist(), strict=True):
        fill, stroke = colours.get(member.group, _ALONE), _STRAY if member.stray else None
        add(add(parent, "circle", cx=x, cy=y, r=4.5, fill=fill, stroke=stroke), "title", _name(member))
        if len(members) <= 80:
            add(parent, "text", str(member.work_id), x=x + 6, y=y + 4, fill="#55504a", **{"font-size": 10})
