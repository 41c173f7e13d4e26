"""GiNZA's side of `benchmarks.mdn`. It runs in GiNZA's own environment, without Parsegate.

Reads a JSON list of sentences. Writes the CPU seconds taken, and each sentence's words as
(start, end, start of the head) in characters.
"""

import json
import sys
import time

import spacy


def main() -> None:
    texts = json.load(sys.stdin)
    # Named entities play no part in parsing, so GiNZA is not charged for them.
    nlp = spacy.load("ja_ginza", exclude=["ner", "compound_splitter"])
    list(nlp.pipe(texts[:20]))
    start = time.process_time()
    documents = list(nlp.pipe(texts))
    seconds = time.process_time() - start
    words = [
        [
            (word.idx, word.idx + len(word), word.head.idx)
            for word in document
            if not (word.is_punct or word.is_space)
        ]
        for document in documents
    ]
    json.dump({"version": nlp.meta["version"], "seconds": seconds, "words": words}, sys.stdout)


if __name__ == "__main__":
    main()
