"""JSGF 1.0, the speech grammar format, with the grammars that a file imports."""

from __future__ import annotations

import re
from pathlib import Path

from pysim.grammar.expressions import tree
from pysim.grammar.readers.jsgf_file import JsgfFile
from pysim.grammar.readers.stack import ExpressionStack
from pysim.grammar.sentences import split_words
from pysim.grammar.source import MAX_FILE_BYTES, GrammarSource, read_source, suggest

_WEIGHT = re.compile(r"/\s*+\+?((?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?)[fFdD]?\s*+/")


class JsgfReader:
    def __init__(self, source: GrammarSource) -> None:
        self.source = source
        self.stack = ExpressionStack(source)
        self.main = JsgfFile(source)
        self.files = {self.main.name: self.main}
        self.paths = {Path(source.name).resolve(): self.main}
        self.size = len(source.text)
        self.imported: dict[JsgfFile, dict[str, dict[JsgfFile, None]]] = {}
        self.namespaces = {self.main: tree.Namespace(source, title=self.main.name)}
        self.waiting = [(self.main, name) for name in self.main.definitions]  # grows while read
        self.wanted: set[tuple[JsgfFile, str]] = set()

    def read(self) -> tree.SyntaxTree:
        if not self.waiting:
            raise self.source.error("the grammar has no rules", 0)
        rules = [self.read_rule(file, name) for file, name in self.waiting]
        main, names, start = self.namespaces[self.main], list(self.main.definitions), self.start()
        return tree.SyntaxTree(main, rules, start, words=True, declared=names, undefined="<{}>")

    def start(self) -> tree.RuleReference | tree.Definition:
        """Any public rule: a recogniser listens for all of them."""
        main = self.main
        public = [(rule.offset, name) for name, rule in main.definitions.items() if rule.is_public]
        if len(public) < 2:
            return tree.RuleReference(*public[0] if public else (0, next(iter(main.definitions))))
        options = [tree.Concatenation(at, [tree.RuleReference(at, name)]) for at, name in public]
        name, namespace = f"{main.name}.*", self.namespaces[main]
        return tree.Definition(0, name, options, namespace, built_in=True, hidden=True)

    def rule(self, file: JsgfFile, name: str) -> tree.RuleReference:
        """An imported rule is read only once it is used."""
        if file is not self.main and name in file.definitions and (file, name) not in self.wanted:
            self.wanted.add((file, name))
            self.waiting.append((file, name))
        return tree.RuleReference(self.stack.offset, name, self.namespaces[file])

    def read_rule(self, file: JsgfFile, name: str) -> tree.Definition:
        stack, rule = self.stack, file.definitions[name]
        stack.source = file.source
        if file not in self.imported:
            self.imported[file] = self.read_imports(file)
        for kind, text, stack.offset in file.tokens(rule.body):
            if kind == "end":
                break
            self.read_token(file, kind, text)
        return tree.Definition(rule.offset, name, stack.finish(), self.namespaces[file])

    def read_token(self, file: JsgfFile, kind: str, text: str) -> None:
        stack = self.stack
        if kind in ("word", "quoted"):
            spoken = text if kind == "word" else re.sub(r'\\(["\\])', r"\1", text[1:-1])
            words = [tree.Literal(stack.offset, word) for word in split_words(spoken)]
            stack.add(words[0] if len(words) == 1 else tree.Concatenation(stack.offset, [*words]))
        elif kind == "rule":
            stack.add(self.reference(file, text[1:-1]))
        elif kind in ("bar", "bracket"):
            stack.punctuate(text)
        elif kind == "repeat":
            stack.repeat_last((int(text == "+"), None))
        elif kind == "weight":
            self.read_weight(text)
        elif not stack.items:  # a tag, which has no effect on what is accepted
            raise stack.error("a tag must follow what it belongs to")

    def read_weight(self, text: str) -> None:
        """As in pocketsphinx, any item may have one."""
        weight = _WEIGHT.fullmatch(text)
        if not weight:
            raise self.stack.error(f"the weight {text} is not a number of zero or more")
        if float(weight[1]) == 0:
            self.stack.add(tree.Choice(self.stack.offset, []))  # never spoken, like <VOID>

    def reference(self, file: JsgfFile, name: str) -> tree.Expression:
        if name in ("NULL", "VOID"):
            return (tree.Concatenation if name == "NULL" else tree.Choice)(self.stack.offset, [])
        grammar, _, name = name.rpartition(".")
        if (not grammar and name in file.definitions) or grammar in (file.name, _simple(file.name)):
            return self.rule(file, name)
        owners = [
            owner
            for owner in self.imported[file].get(name, ())
            if grammar in ("", owner.name, _simple(owner.name))
        ]
        if len(owners) > 1:
            names = " or ".join(f"<{owner.name}.{name}>" for owner in owners)
            raise self.stack.error(f"<{name}> is ambiguous; write {names}")
        if not owners and grammar:  # a full name needs no import
            owners = [self.load(file, grammar)]
            self.check_public(owners[0], name)
        return self.rule(owners[0] if owners else file, name)

    def read_imports(self, file: JsgfFile) -> dict[str, dict[JsgfFile, None]]:
        """For each imported rule name, the grammars that offer it."""
        owners: dict[str, dict[JsgfFile, None]] = {}
        for text, offset in {token.text: token.offset for token in file.imports}.items():
            self.stack.offset = offset
            grammar, _, wanted = text[1:-1].rpartition(".")
            if not grammar:
                raise self.stack.error("an import names <grammar.rule> or <grammar.*>")
            other = self.load(file, grammar)
            if wanted != "*":
                self.check_public(other, wanted)
            for name in other.definitions if wanted == "*" else [wanted]:
                if other.definitions[name].is_public:
                    owners.setdefault(name, {})[other] = None
        return owners

    def check_public(self, file: JsgfFile, name: str) -> None:
        if name not in file.definitions:
            hint = suggest(name, file.definitions)
            raise self.stack.error(f"{file.source.name} has no rule <{name}>{hint}")
        if not file.definitions[name].is_public:
            raise self.stack.error(f"<{name}> is not public in {file.source.name}")

    def load(self, importer: JsgfFile, grammar: str) -> JsgfFile:
        if grammar in self.files:
            return self.files[grammar]
        path = importer.find(grammar)
        if path is None:
            raise self.stack.error(
                f"cannot find the grammar {grammar!r}; put {_simple(grammar)}.gram beside this file"
            )
        source = GrammarSource(read_source(path), str(path))
        self.size += len(source.text)
        if self.size > MAX_FILE_BYTES:
            raise self.stack.error(f"the imports pass the limit of {MAX_FILE_BYTES:,} bytes")
        file = JsgfFile(source)
        if "." in file.name and "." in grammar and file.name != grammar:
            raise self.stack.error(f"{path} holds the grammar {file.name!r}, not {grammar!r}")
        self.namespaces[file] = tree.Namespace(source, f"{file.name}.")
        # One file may be reached by its simple name and by its full name.
        self.files[grammar] = self.paths.setdefault(path.resolve(), file)
        return self.files[grammar]


def _simple(grammar: str) -> str:
    """A grammar's name without its package."""
    return grammar.rpartition(".")[2]
