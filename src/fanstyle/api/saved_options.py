"""The options of `clean` that are saved until the user lifts them: the rating filter and the merge tables."""

import logging
from dataclasses import replace

from fanstyle.api.arguments import PathLike, path_of
from fanstyle.cleaning.merged_authors import MergedAuthors
from fanstyle.cleaning.options import CleanOptions, options_of, settings_of
from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.pseudonyms import load_key
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.corpus.fandom_groups import NO_TABLE, merges_for, read_author_merges

log = logging.getLogger(__name__)

_SAVED = ("ratings", "merged_fandoms", "merged_authors")


def with_saved_options(
    workspace: Workspace,
    options: CleanOptions,
    *,
    lifts_ratings: bool,
    merge: PathLike | None,
    merge_authors: PathLike | None,
) -> CleanOptions:
    """Fill in what was not given from the earlier choices, and record the outcome in a locked workspace."""
    state = workspace.state()
    recorded = state.get("standing", state.get("clean", {}).get("options", {}))
    earlier = options_of({name: recorded[name] for name in _SAVED if name in recorded})
    if earlier.ratings and not options.ratings and not lifts_ratings:
        log.warning(
            "Only the ratings %s are kept, as before. `--rating all` lifts that.", ", ".join(earlier.ratings)
        )
        options = replace(options, ratings=earlier.ratings)
    options = replace(
        options,
        merged_fandoms=merges_for(None, merge) if merge else earlier.merged_fandoms,
        merged_authors=_merged_authors(workspace, merge_authors, earlier.merged_authors),
    )
    # Before the work starts, so that the choices outlast a run that is cut short.
    if any(getattr(options, name) != getattr(earlier, name) for name in _SAVED):
        settings = settings_of(options)
        workspace.record(standing={name: settings[name] for name in _SAVED if name in settings})
    return options


def _merged_authors(
    workspace: Workspace, table: PathLike | None, earlier: MergedAuthors | None
) -> MergedAuthors | None:
    if str(table) == NO_TABLE:
        return None
    if table:
        return MergedAuthors.of(read_author_merges(path_of(table), workspace), load_key(workspace))
    if earlier and not earlier.is_made_with(load_key(workspace)):
        raise FanstyleError(
            f"The merged authors were recorded under another {workspace.key_file.name}. "
            f"Give --merge-authors FILE again, or --merge-authors {NO_TABLE}."
        )
    return earlier
