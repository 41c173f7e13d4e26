"""Small treebanks for tests, made from sentences whose heads are given or parsed."""

import itertools

from parsegate import mdn
from pysim.mdn.morphology import split_sentences, without_blanks


def check_tree(analysis):
    bunsetsu = analysis.problem.sentence.bunsetsu
    assert without_blanks("".join(analysis.bunsetsu)) == without_blanks(analysis.text)
    assert [head is None for head in analysis.heads] == [each.shape.last for each in bunsetsu]
    links = {(link.phrase, link.verb) for link in analysis.links}
    arcs = {(at, head) for at, head in enumerate(analysis.heads) if head is not None}
    cases = {
        arc
        for arc in arcs
        if bunsetsu[arc[0]].shape.is_phrase and bunsetsu[arc[1]].shape.is_predicate
    }
    assert cases <= links
    assert arcs <= {analysis.problem.candidates[node][:2] for node in analysis.outcome.chosen}
    assert all(at < head for at, head in arcs)
    pairs = itertools.combinations(sorted(arcs | links), 2)
    assert not any(a < c < b < d for (a, b), (c, d) in pairs)
    assert len({link[1:3] for link in analysis.links}) == len({verb for _, verb in links})
    assert all(link.rules for link in analysis.links + analysis.attachments)
    for word in analysis.morphemes:
        assert without_blanks(analysis.text[word.start : word.end]) == without_blanks(word.surface)


def to_conllu(text, heads=None):
    [groups] = split_sentences(text)
    firsts = list(itertools.accumulate(map(len, groups), initial=1))
    lines = [f"# text = {text}"]
    for first, group, head in zip(firsts, groups, heads or mdn.parse(text).heads, strict=False):
        for number, word in enumerate(group, first):
            governor = first if number > first else 0 if head is None else firsts[head]
            notes = f"BunsetuBILabel={'BI'[number > first]}|LUWPOS={word.role}"
            columns = number, word.surface, word.lemma, "X", word.pos, "_", governor, "dep", "_"
            lines.append("\t".join(map(str, (*columns, notes))))
    return "\n".join(lines) + "\n\n"
