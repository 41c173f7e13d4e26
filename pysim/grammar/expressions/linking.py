"""Which file's rule a name means, when a grammar is given as several files."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from pysim.errors import Location, ParsegateError
from pysim.grammar.expressions.tree import Definition, Namespace, Prose, SyntaxTree
from pysim.grammar.source import suggest


class LinkError(Exception):
    """A name means no rule, or several. That matters only if the start rule leads to it."""


class Linker:
    """A file's own definition wins. A name that it lacks is looked up in the other files."""

    def __init__(self, files: Sequence[SyntaxTree]) -> None:
        self.main = files[0].main
        self.owned: dict[Namespace, dict[str, Definition]] = {file.main: {} for file in files}
        self._extended: set[tuple[Namespace, str]] = set()
        rules = [r for file in files for r in file.definitions if r.namespace is file.main]
        for rule in sorted(rules, key=self._rank):
            owned, key = self.owned[rule.namespace], rule.namespace.key(rule.name)
            if rule.sign == "=/":
                self._extended.add((rule.namespace, key))
            if key not in owned and not self._is_foreign(rule):
                owned[key] = rule
        self._prefixed: set[Definition] = set()
        names: set[str] = set()
        for owned in self.owned.values() if len(files) > 1 else ():
            written = [rule for rule in owned.values() if not rule.built_in]
            self._prefixed.update(rule for rule in written if rule.name in names)
            names.update(rule.name for rule in written)

    def _rank(self, rule: Definition) -> int:
        """Real definitions come first, then what may only point to one."""
        if rule.built_in:
            return 1 if rule.namespace is self.main else 4
        if rule.sign == "=/":
            return 3
        return 2 if _placeholder(rule) else 0

    def _is_foreign(self, rule: Definition) -> bool:
        """Whether this only extends, or only stands in for, a rule of another file."""
        namespace, key = rule.namespace, rule.namespace.key(rule.name)
        if self._rank(rule) == 3 or (rule.built_in and (namespace, key) in self._extended):
            return bool(self._offers(rule.name, namespace, built_in=True))
        return False

    def _offers(self, name: str, asker: Namespace, *, built_in: bool = False) -> list[Definition]:
        found = (owned.get(n.key(name)) for n, owned in self.owned.items() if n is not asker)
        return [r for r in found if r and (built_in or not r.built_in) and not _repeats_name(r)]

    def _choose(self, name: str, offers: list[Definition], document: str = "") -> Definition:
        preferences: list[Callable[[Definition], object]] = [
            lambda rule: document and _letters(document) in _letters(rule.namespace.source.stem),
            lambda rule: rule.name == name,
            lambda rule: rule.namespace is self.main,
        ]
        for preferred in preferences:
            offers = list(filter(preferred, offers)) or offers
        if len(offers) > 1:
            files = " and ".join(rule.namespace.source.name for rule in offers)
            raise LinkError(f"{name!r} is ambiguous: {files} define it")
        return offers[0]

    def owner(self, name: str, namespace: Namespace) -> Definition | None:
        """The definition that a file means by this name, if there is any."""
        if namespace not in self.owned:
            return None
        key = namespace.key(name)
        own = self.owned[namespace].get(key)
        if own is None:
            offers = self._offers(name, namespace, built_in=(namespace, key) in self._extended)
            return self._choose(name, offers) if offers else None
        if own.built_in and name != own.name:  # `char` is JSON's rule sooner than the core's CHAR
            return next((r for r in self._offers(name, namespace) if r.name == name), own)
        if (prose := _placeholder(own)) and (namespace, key) not in self._extended:
            try:
                meant = self.meaning(prose, own)
            except LinkError:
                return own
            return meant if meant.name.lower() == own.name.lower() else own
        return own

    def is_needed(self, rule: Definition) -> bool:
        """A placeholder gives way to the real rule, and so does a core rule to another file's."""
        if not (_placeholder(rule) or (rule.built_in and rule.namespace is not self.main)):
            return True
        try:
            owner = self.owner(rule.name, rule.namespace)
        except LinkError:
            return True
        if rule.built_in:
            return owner is None or owner.namespace is rule.namespace
        return owner is rule

    def meaning(self, prose: Prose, within: Definition) -> Definition:
        """The rule that a prose value names. One that cites a document means another file's."""
        namespace, is_whole = within.namespace, _placeholder(within) is prose
        own = self.owned[namespace].get(namespace.key(prose.name))
        if own is within and is_whole:
            own = None
        if own and own.name == prose.name and not prose.document:
            return own
        for name in filter(None, [prose.name, within.name * is_whole]):
            if offers := self._offers(name, namespace):
                return self._choose(name, offers, prose.document)
        if own and (own.name == prose.name or not prose.document):
            return own
        name = prose.name or within.name * is_whole
        if name and prose.document:
            problem = f"the rule {name!r} comes from {prose.document}"
            raise LinkError(f"{problem}; give that document's grammar with --with FILE")
        advice = f"define {name!r} in a file given with --with" if name else ""
        raise LinkError(
            f"the prose value {prose.text} cannot be parsed; replace it with rules"
            + f", or {advice}" * bool(advice)
        )

    def shown(self, rule: Definition) -> str:
        """A name that an earlier file also has is shown after its own file's."""
        namespace = rule.namespace
        if self.owned.get(namespace, {}).get(namespace.key(rule.name)) in self._prefixed:
            return f"{namespace.source.stem}.{rule.name}"
        return namespace.prefix + rule.name

    def named(self, name: str, purpose: str) -> Definition:
        """The rule that the user means by a name, which may be `FILE.RULE` or in `<brackets>`."""
        for text in (name, name.strip("<>")):
            offers = [
                rule
                for namespace, owned in self.owned.items()
                for prefix in ("", f"{namespace.source.stem}.", f"{namespace.title}.")
                if text.startswith(prefix)
                and (rule := owned.get(namespace.key(text.removeprefix(prefix))))
            ]
            try:
                if offers:
                    found = self._choose(text, list(dict.fromkeys(offers)))
                    return self.owner(found.name, found.namespace) or found
            except LinkError as error:
                raise ParsegateError(f"{error}; write FILE.RULE", self._place) from None
        known = (rule.name for owned in self.owned.values() for rule in owned.values())
        message = f"there is no rule {name!r} {purpose}{suggest(name, known)}"
        raise ParsegateError(message, self._place)

    @property
    def _place(self) -> Location:
        return Location(self.main.source.name)


def _placeholder(rule: Definition) -> Prose | None:
    """The prose value that is a rule's whole definition."""
    if len(rule.options) == 1 and len(items := rule.options[0].items) == 1 and rule.sign == "=":
        return items[0] if isinstance(items[0], Prose) else None
    return None


def _repeats_name(rule: Definition) -> bool:
    """Whether a placeholder only says that the rule of its own name lies elsewhere."""
    prose = _placeholder(rule)
    return prose is not None and prose.name.lower() in ("", rule.name.lower())


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()
