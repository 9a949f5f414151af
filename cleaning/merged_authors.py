"""The accounts that a user knows to be one person. They are recorded as pseudonyms, and so name nobody."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from fanstyle.core.storage.pseudonyms import author_pseudonym
from fanstyle.core.storage.workspace import Workspace


@dataclass(frozen=True)
class MergedAuthors:
    groups: list[list[str]]
    key_check: str  # under another key the groups would match nobody

    @classmethod
    def of(cls, groups: Mapping[str, str], key: bytes) -> "MergedAuthors | None":
        """From each account's group. Neither the order of rows nor the groups' names make a difference."""
        accounts = defaultdict(list)
        for author_id in sorted(groups):
            accounts[groups[author_id]].append(author_pseudonym(key, author_id))
        joined = [own for own in accounts.values() if len(own) > 1]
        return cls(joined, author_pseudonym(key, "")) if joined else None

    def is_made_with(self, key: bytes) -> bool:
        return self.key_check == author_pseudonym(key, "")

    def author_of(self, pseudonym: str) -> tuple[str, str] | None:
        """The id and the pseudonym of an account's group. Sampling goes by the id, which needs no key."""
        number = self._numbers.get(pseudonym)
        return None if number is None else (f"merged:{number + 1}", self.groups[number][0])

    def accounts_behind(self, pseudonyms: Iterable[str]) -> set[str]:
        """The pseudonyms of all the accounts that are one author with any of these."""
        numbers = {self._numbers[one] for one in pseudonyms if one in self._numbers}
        return {account for number in numbers for account in self.groups[number]}

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {account: number for number, group in enumerate(self.groups) for account in group}


def accounts_behind(workspace: Workspace, pseudonyms: Iterable[str]) -> set[str]:
    """Merged accounts share one pseudonym, which then stands for all of them."""
    recorded = workspace.state().get("clean", {}).get("options", {}).get("merged_authors")
    return MergedAuthors(**recorded).accounts_behind(pseudonyms) if recorded else set()
