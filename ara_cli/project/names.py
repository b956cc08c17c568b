"""Finds claims by name, and by their links to each other."""

from collections.abc import Sequence
from functools import cached_property

from ara_cli.errors import AraError, did_you_mean
from ara_cli.ledger import layout
from ara_cli.model.graph import reachable, reverse
from ara_cli.project import links
from ara_cli.project.entry import Entry, as_error, names_of
from ara_cli.views.view import Problem


class Names:
    def __init__(self, root: str, entries: list[Entry], unreadable: list[Problem]) -> None:
        self.root = root
        self._all = entries
        self._index, clashes = links.index_names(entries)
        self.depends_on, bad_dependencies = links.dependencies(entries, self._index)
        self.uses, bad_uses = links.probes_used(entries, self._index)
        self.problems: list[Problem] = []
        self.add_problems(unreadable + clashes + bad_dependencies + bad_uses)

    def add_problems(self, problems: list[Problem]) -> None:
        self.problems += problems
        if self.problems:
            self.problems += links.broken_through_probes(self.uses, self._index, self.problems)
        self._broken = {problem["file"]: problem for problem in reversed(self.problems)}
        self.entries = [entry for entry in self._all if entry["file"] not in self._broken]

    def knows(self, name: str) -> bool:
        return name.casefold() in self._index

    def usable(self, name: str) -> Entry | None:
        entry = self._index.get(name.casefold())
        return entry if entry and entry["file"] not in self._broken else None

    def find(self, name: str) -> Entry:
        if entry := self.usable(name):
            return entry
        if self.knows(name):
            raise as_error(self._broken[self._index[name.casefold()]["file"]])
        for problem in self.problems:
            if name.casefold() in problem["file"].casefold():
                raise as_error(problem)
        if self.problems:
            error = as_error(self.problems[0])
            error.hints.append(f"no usable claim is named '{name}'; it may be this one")
            raise error
        names = [name for entry in self.entries for name in names_of(entry)]
        raise AraError(f"no claim '{name}'", did_you_mean(name, names) or "list them with  ara status")

    def select(self, names: Sequence[str] = (), tags: Sequence[str] = ()) -> list[Entry]:
        """The named claims, or else all; of those, the ones with any of the tags."""
        entries = self.entries
        if names:
            entries = list({entry["id"]: entry for entry in map(self.find, names)}.values())
        if not tags:
            return entries
        known = {tag.casefold(): tag for entry in self.entries for tag in entry["tags"]}
        for tag in tags:
            if tag.casefold() not in known:
                raise AraError(f"no claim has the tag '{tag}'", did_you_mean(tag, known.values()))
        wanted = {tag.casefold() for tag in tags}
        return [entry for entry in entries if any(tag.casefold() in wanted for tag in entry["tags"])]

    def owner(self, entry: Entry) -> Entry:
        """The claim whose probe and trials it uses."""
        while entry["shares"] is not None:
            entry = self.find(entry["shares"])
        return entry

    @cached_property
    def _used_by(self) -> dict[str, list[str]]:
        return reverse(self.uses)

    def _users(self, entry: Entry) -> list[Entry]:
        return list(filter(None, map(self.usable, self._used_by.get(entry["id"], ()))))

    def family(self, entry: Entry) -> list[Entry]:
        """Every claim that is judged on the same trials, their owner first."""
        family = [self.owner(entry)]
        for member in family:
            family += [user for user in self._users(member) if user["shares"] is not None]
        return family

    def is_step(self, entry: Entry) -> bool:
        return any(user["shares"] is None for member in self.family(entry) for user in self._users(member))

    def with_probes_used(self, entry: Entry) -> list[Entry]:
        """It, and every claim whose spec or evidence its status rests on."""
        if not self.uses[entry["id"]]:
            return [entry]
        return [entry, *map(self.find, reachable(self.uses, [entry["id"]]))]

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        return layout.claim_folders(self.root)

    def folders(self, entry: Entry) -> list[str]:
        """Those below evidence/ that bear its id or an alias."""
        names = dict.fromkeys(name.casefold() for name in names_of(entry))
        return [folder for name in names for folder in self._folders.get(name, ())]

    def unclaimed(self) -> list[Problem]:
        """Evidence that no claim owns."""
        found = []
        for name, folders in self._folders.items():
            for folder in folders:
                if name not in self._index and layout.holds_records(self.root, folder):
                    mend = f"restore its spec, or add '{folder}' to the aliases of the claim that it became"
                    message = "evidence that matches no claim's id or alias"
                    found.append(
                        Problem(file=f"{layout.EVIDENCE}/{folder}", line=0, message=message, hints=[mend])
                    )
        return found
