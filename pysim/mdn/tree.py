"""The end of stage 9 for a model in format 1, whose network decides only phrases.

Each other bunsetsu takes the nearest head of the kind that it modifies, among those that cross no
attachment.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from pysim.mdn.bunsetsu import COORDINATORS, Bunsetsu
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
            if _can_modify(bunsetsu[at], bunsetsu[head], adjacent=head == at + 1):
                break
        heads[at] = farthest[at] = head
    return heads


def _open_heads(at: int, limit: int, farthest: Mapping[int, int]) -> Iterator[int]:
    head = at + 1
    yield head
    while head != limit and head in farthest:
        head = farthest[head]
        yield head


def _can_modify(modifier: Bunsetsu, head: Bunsetsu, *, adjacent: bool) -> bool:
    if (
        modifier.shape.form == "adnominal"
        or modifier.shape.kind == "determiner"
        or modifier.shape.ending == "の"
    ):
        return head.shape.kind == "noun"
    if modifier.shape.kind == "conjunction":
        return head.shape.last or modifier.text.startswith(COORDINATORS)
    is_adverbial = modifier.head.pos.endswith(("副詞可能", "助数詞可能", "助数詞"))
    if modifier.shape.kind == "noun" and not modifier.shape.is_predicate and not is_adverbial:
        return head.shape.kind == "noun"
    if not head.shape.is_predicate:
        return False
    if head.shape.closes and head.shape.form == "quoted":
        return True
    if modifier.shape.comma or modifier.shape.form in ("conjunctive", "conditional"):
        return head.shape.last or (
            head.shape.comma and head.shape.form not in ("adnominal", "adverbial")
        )
    return (
        head.shape.kind == "verb" or adjacent or head.shape.form not in ("adnominal", "adverbial")
    )
