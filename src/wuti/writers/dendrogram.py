"""Clusters as one SVG picture: for each script a dendrogram, and beside it a map."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Dendrogram:
    """One script's, laid out. The lists are by row."""

    script: str
    size: tuple[int, int]
    branches: str
    cut: str
    """Both are SVG paths."""
    colours: list[str]
    places: list[tuple[float, float]]
    """On the map, from 0 to 1."""

    @classmethod
    def of(cls, clustering: Clustering) -> "Dendrogram":
        tree, members, lines = clustering.tree, clustering.members, []
        scale, height = _TREE / max(1, tree.merges[:, 2].max(initial=0)), _ROW * len(members)
        ends = [(float(_TREE), _ROW * (row + 0.5)) for row in np.argsort(tree.order).tolist()]
        for first, second, distance, _ in tree.merges.tolist():
            (x0, y0), (x1, y1), x = ends[int(first)], ends[int(second)], _TREE - scale * distance
            lines.append(f"M{x0:.1f} {y0:.1f}H{x:.1f}V{y1:.1f}H{x1:.1f}")
            ends.append((x, (y0 + y1) / 2))
        cut, sizes = f"M{_TREE - scale * tree.cut:.1f} 0v{height}", Counter(member.group for member in members)
        shared = dict(zip((group for group, size in sizes.items() if size > 1), cycle(_COLOURS), strict=False))
        places = np.array([(member.x, member.y) for member in members])
        places -= (places.min(axis=0) + places.max(axis=0)) / 2
        places = 0.5 + places * 0.42 / max(np.abs(places).max(), 1e-6)
        colours = [shared.get(member.group, _ALONE) for member in members]
        return cls(clustering.script, (_TREE, height), "".join(lines), cut, colours, places.round(4).tolist())


def draw_clusters(clusterings: Sequence[Clustering]) -> bytes:
    root, top = new_root("http://www.w3.org/2000/svg", "svg"), _MARGIN
    add(root, "rect", width="100%", height="100%", fill="#fffefb")
    for clustering in clusterings:
        script, laid = Script(clustering.script), Dendrogram.of(clustering)
        add(root, "text", f"{script} {script.chinese}", x=_MARGIN, y=top + 14, **{"font-size": 19})
        part = add(root, "g", transform=f"translate({_MARGIN} {top + 36})")
        _draw_tree(part, clustering.members, laid)
        if mapped := len(clustering.members) > 2:
            _draw_map(add(part, "g", transform=f"translate({_TREE + _NAMES} 0)"), clustering.members, laid)
        top += 70 + max(_ROW * len(clustering.members), _MAP if mapped else 0)
    add(root, "text", _LEGEND, x=_MARGIN, y=top, fill=_ALONE)
    width, height = _TREE + _NAMES + _MAP + 2 * _MARGIN, top + _MARGIN
    root.attrib.update(
        {"width": str(width), "viewBox": f"0 0 {width} {height}", "font-family": "sans-serif", "font-size": "13"}
    )
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True)


def _name(member: Member) -> str:
    return " · ".join(filter(None, (member.work, member.calligrapher)))


def _draw_tree(parent: Element, members: Sequence[Member], laid: Dendrogram) -> None:
    add(parent, "path", d=laid.branches, fill="none", stroke="#55504a")
    add(parent, "path", d=laid.cut, stroke=_ALONE, **{"stroke-dasharray": "4 4"})
    for row, member in enumerate(members):
        add(parent, "circle", cx=_TREE + 8, cy=_ROW * (row + 0.5), r=4, fill=laid.colours[row])
        words = f"{'! ' if member.stray else ''}{member.work_id}  {_name(member)[:25]}"
        add(parent, "text", words, x=_TREE + 20, y=_ROW * (row + 0.5) + 4, fill=_STRAY if member.stray else None)


def _draw_map(parent: Element, members: Sequence[Member], laid: Dendrogram) -> None:
    add(parent, "rect", width=_MAP, height=_MAP, fill="none", stroke="#ddd6c8")
    for member, fill, place in zip(members, laid.colours, laid.places, strict=True):
        (x, y), stroke = (round(_MAP * it, 1) for it in place), _STRAY if member.stray else None
        add(add(parent, "circle", cx=x, cy=y, r=4.5, fill=fill, stroke=stroke), "title", _name(member))
        if len(members) <= 80:
            add(parent, "text", str(member.work_id), x=x + 6, y=y + 4, fill="#55504a", **{"font-size": 10})
