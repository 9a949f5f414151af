"""Stories that are dropped for what their source says about them."""

from fanstyle.cleaning.options import CleanOptions
from fanstyle.core.records.accounts import reason_for_no_author
from fanstyle.core.records.fandoms import is_crossover, reason_for_no_fandom
from fanstyle.core.records.stories import FICTIONPRESS, OWN_SOURCES, Story


def reason_to_exclude(story: Story, options: CleanOptions) -> str | None:
    is_own = story.source in OWN_SOURCES
    if reason := reason_for_no_author(story.author_id, story.author_name):
        return reason
    if _is_crossover(story, options):
        return "crossover"
    category = "" if story.fandom in options.merged_fandoms else story.fandom or ""
    if reason := reason_for_no_fandom(category, is_own=is_own):
        return reason
    if story.story_id.startswith(FICTIONPRESS) and not is_own:  # its breadcrumb names a genre
        return "no_fandom"
    if options.ratings and story.rating not in options.ratings:
        return "rating"
    return None


def _is_crossover(story: Story, options: CleanOptions) -> bool:
    is_stated = story.is_crossover and not is_crossover(story.fandoms)  # and not just read from the tags
    return is_stated or is_crossover(story.fandoms, options.merged_fandoms)
