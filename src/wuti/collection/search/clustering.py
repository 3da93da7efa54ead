"""A collection's works in groups by hand, script by script."""

from wuti.collection.search.similarity import Hands
from wuti.document.errors import CollectionError
from wuti.document.scripts import SCRIPTS
from wuti.hands.clusters import Clustering, Member, grow_tree, strays
from wuti.text.names import people

_MOST_WORKS = 12_000


def cluster(hands: Hands, script: str | None) -> list[Clustering]:
    works, calibration, found = hands.works(), hands.encoder.model.calibration, []
    person = people(work.calligrapher for work, _ in works)
    for name in [script] if script else SCRIPTS:
        own = [(work, hand) for work, hand in works if hand.script == name]
        if len(own) > _MOST_WORKS:
            raise CollectionError(
                f"{len(own):,} works in {name} script are over the limit of {_MOST_WORKS:,} to cluster"
            )
        if own:
            tree = grow_tree(its_hands := [hand for _, hand in own], calibration)
            far = strays(its_hands, [person.get(work.calligrapher or "") for work, _ in own], calibration)
            members = []
            for index in tree.order.tolist():
                work, (x, y) = own[index][0], tree.places[index].round(4).tolist()
                names = (work.work, work.work_id, work.page_id, work.calligrapher, name)
                members.append(Member(*names, int(tree.groups[index]), x, y, index in far))
            found.append(Clustering(name, members, tree))
    return found
