"""Results as CaboCha's lattice and as CoNLL-U.

The network decides arcs between bunsetsu. Arcs within one, relations and universal parts of speech
follow here from UniDic's parts of speech, by rules after UD Japanese.
"""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain

from pysim.mdn.bunsetsu import FUNCTION_WORDS, PUNCTUATION, Bunsetsu, Morpheme
from pysim.mdn.sentences import JapaneseSentence
from pysim.text import treebank

Arcs = Mapping[int, tuple[int, str]]  # for each bunsetsu with a head, that and their relation

# By the first two fields of the part of speech, or else by the first.
_UPOS = {
    **{"名詞": "NOUN", "名詞-固有名詞": "PROPN", "名詞-数詞": "NUM"},
    **{"代名詞": "PRON", "動詞": "VERB"},
    **{"形容詞": "ADJ", "形状詞": "ADJ", "副詞": "ADV", "連体詞": "DET", "接続詞": "CCONJ"},
    **{"感動詞": "INTJ", "助動詞": "AUX", "形状詞-助動詞語幹": "AUX", "名詞-助動詞語幹": "AUX"},
    **{"助詞": "ADP", "助詞-接続助詞": "SCONJ", "助詞-準体助詞": "SCONJ", "助詞-終助詞": "PART"},
    **{"接頭辞": "NOUN", "接尾辞": "PART", "接尾辞-名詞的": "NOUN", "記号": "SYM"},
    **{"補助記号": "PUNCT", "補助記号-一般": "SYM"},
}
_AFTER_MAIN_WORD = {"ADP": "case", "SCONJ": "mark", "PART": "mark", "AUX": "aux", "VERB": "aux"}
_CORE_CASES = {"subject": "nsubj", "object": "obj"}
_INFLECTING = ("動詞", "形容詞", "接尾辞-動詞的", "接尾辞-形容詞的")


def to_cabocha(sentence: JapaneseSentence, heads: Arcs) -> str:
    """As `cabocha -f1` writes it: features are in IPAdic's places, and every score is 0."""
    out = io.StringIO()
    features = csv.writer(out, lineterminator="\n")
    for first, part in _parts(sentence):
        for at, each in enumerate(part):
            head = heads[first + at][0] if first + at in heads else None
            words = each.tokens
            main = _main_word(words)
            last = max((k for k, w in enumerate(words) if w.role in FUNCTION_WORDS), default=main)
            out.write(f"* {at} {-1 if head is None else head - first}D {main}/{last} 0.000000\n")
            for word in words:
                out.write(f"{word.surface}\t")
                features.writerow([*_pos_fields(word.pos), "*", word.lemma, "*", "*"])
        out.write("EOS\n")
    return out.getvalue() or "EOS\n"


def to_conllu(sentence: JapaneseSentence, heads: Arcs) -> str:
    """CoNLL-U input keeps all but its HEAD, DEPREL and DEPS. A too-long sentence has no arcs."""
    if source := sentence.source:
        arcs = [arc for first, part in _parts(sentence) for arc in _arcs(heads, first, part)]
        return source.to_conllu(arcs or [(None, "_")] * len(source.words))
    spans = chain.from_iterable(sentence.spans())
    text = sentence.text
    blocks = []
    for first, part in _parts(sentence):
        rows: list[treebank.Word] = []
        for each in part:
            for number, word in enumerate(each.tokens):
                end = next(spans)[1]
                misc = f"BunsetuBILabel={'BI'[number > 0]}|LUWPOS={word.role}"
                misc += "" if text[end : end + 1].isspace() else "|SpaceAfter=No"
                supports = number > _main_word(each.tokens) and _upos(word) == "VERB"
                columns = word.surface, word.lemma, "AUX" if supports else _upos(word), word.pos
                rows.append(treebank.Word(len(rows) + 1, *columns, misc=misc))
        written = "".join(row.form + " " * (not row.misc.endswith("=No")) for row in rows)
        block = treebank.Sentence(rows, [(0, f"# text = {written.rstrip()}")])
        blocks.append(block.to_conllu(_arcs(heads, first, part)))
    if not blocks:
        whole = treebank.Word(1, " ".join(text.split()))
        return treebank.Sentence([whole], [(0, f"# text = {whole.form}")]).to_conllu()
    return "".join(blocks)


def _parts(sentence: JapaneseSentence) -> Iterator[tuple[int, list[Bunsetsu]]]:
    """Each sentence of the text, with the index of its first bunsetsu."""
    parts = sentence.parts
    return zip(accumulate(map(len, parts), initial=0), parts, strict=False)


def _main_word(words: Sequence[Morpheme]) -> int:
    """The last content word, but not the する of 撮影する, nor the 的 of 基本的."""
    spoken = [at for at, word in enumerate(words) if word.role not in PUNCTUATION] or [0]
    content = [at for at in spoken if words[at].role not in FUNCTION_WORDS] or spoken[:1]
    main = words[content[-1]]
    supports = main.pos.startswith(("動詞-非自立可能", "接尾辞")) and _upos(main) != "NOUN"
    return content[-2] if supports and len(content) > 1 else content[-1]


def _arcs(heads: Arcs, first: int, part: Sequence[Bunsetsu]) -> list[tuple[int | None, str]]:
    groups = [each.tokens for each in part]
    starts = list(accumulate(map(len, groups), initial=1))
    mains = [start + _main_word(words) for start, words in zip(starts, groups, strict=False)]
    arcs: list[tuple[int | None, str]] = []
    for at, (each, words) in enumerate(zip(part, groups, strict=True)):
        attachment = heads.get(first + at)
        for number, word in enumerate(words, starts[at]):
            if number != mains[at]:
                arcs.append((mains[at], _inner_relation(word, each, number < mains[at])))
            elif attachment:
                arcs.append((mains[attachment[0] - first], _relation(each, attachment[1])))
            else:
                arcs.append((0, "root"))
    return arcs


def _inner_relation(word: Morpheme, bunsetsu: Bunsetsu, before_main: bool) -> str:
    upos = _upos(word)
    if upos == "PUNCT":
        return "punct"
    if before_main:
        return "nummod" if upos == "NUM" else "compound"
    if bunsetsu.shape.kind == "noun" and word.lemma in ("だ", "です"):
        return "cop"
    return _AFTER_MAIN_WORD.get(upos, "dep")


def _relation(modifier: Bunsetsu, relation: str) -> str:
    if modifier.shape.kind in ("determiner", "conjunction", "adverb"):
        return {"determiner": "det", "conjunction": "cc", "adverb": "advmod"}[modifier.shape.kind]
    if relation in ("adnominal", "coordinate"):
        return "acl" if modifier.shape.is_predicate else "nmod"
    if modifier.shape.is_predicate:
        return "ccomp" if modifier.shape.form == "quoted" else "advcl"
    return _CORE_CASES.get(relation, "obl")


def _upos(word: Morpheme) -> str:
    fields = word.pos.split("-")
    upos = _UPOS.get("-".join(fields[:2])) or _UPOS.get(fields[0], "X")
    return "VERB" if upos == "NOUN" and word.role == "動詞" else upos


def _pos_fields(pos: str) -> list[str]:
    """Four levels of the part of speech, and the type of inflection."""
    levels = 1 if pos.startswith("助動詞") else 2 if pos.startswith(_INFLECTING) else 4
    fields = pos.split("-")
    return [*[*fields[:levels], "*", "*", "*"][:4], "-".join(fields[levels:]) or "*"]
