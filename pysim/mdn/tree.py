"""The end of stage 9 for a model in format 1, whose network decides only phrases.

Each other bunsetsu takes the nearest head of the kind that it modifies, among those that cross no
attachment.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from pysim.mdn.bunsetsu import COORDINATORS, Bunsetsu, Shape
from pysim.mdn.sentences import JapaneseSentence


def complete_tree(
    sentence: JapaneseSentence, main: Mapping[int, int], arcs: Sequence[tuple[int, int]]
) -> list[int | None]:
    """The head of every bunsetsu, given each phrase's `main` head and all the chosen `arcs`."""
    bunsetsu = sentence.bunsetsu
    heads: list[int | None] = [main.get(at) for at in range(len(bunsetsu))]
    farthest = dict(sorted(arcs))
    for at in reversed(range(len(bunsetsu))):
        if at in main or bunsetsu[at].shape.last:
            continue
        limit = min([end for start, end in arcs if start < at < end], default=-1)
        for head in _open_heads(at, limit, farthest):
            if _can_modify(bunsetsu[at], bunsetsu[head].shape, adjacent=head == at + 1):
                break
        heads[at] = farthest[at] = head
    return heads


def _open_heads(at: int, limit: int, farthest: Mapping[int, int]) -> Iterator[int]:
    head = at + 1
    yield head
    while head != limit and head in farthest:
        head = farthest[head]
        yield head


def _can_modify(bunsetsu: Bunsetsu, head: Shape, *, adjacent: bool) -> bool:
    modifier = bunsetsu.shape
    if modifier.form == "adnominal" or modifier.kind == "determiner" or modifier.ending == "の":
        return head.kind == "noun"
    if modifier.kind == "conjunction":
        return head.last or bunsetsu.text.startswith(COORDINATORS)
    if modifier.is_plain_noun:
        return head.kind == "noun"
    if not head.is_predicate:
        return False
    if head.closes and head.form == "quoted":
        return True
    is_clause = head.form not in ("adnominal", "adverbial")
    if modifier.comma or modifier.form in ("conjunctive", "conditional"):
        return head.last or (head.comma and is_clause)
    return head.kind == "verb" or adjacent or is_clause
