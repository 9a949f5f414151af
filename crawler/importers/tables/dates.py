"""The dates of one table, which may settle among themselves whether the day or the month comes first."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

_TIME = r"(?:,? (?P<time>\d{1,2}:\d\d(?::\d\d)?(?: ?[AP]M)?))?"
_YEAR_LAST = re.compile(rf"(\d{{1,2}})([-/.]) ?(\d{{1,2}})\2 ?(\d{{4}}|\d\d){_TIME}", re.IGNORECASE)
_ANY = re.compile(rf"(?P<day>.+?){_TIME}", re.IGNORECASE)
_UNIX_TIME = re.compile(r"(\d{9,10})(\d{3})?")  # pandas writes milliseconds
_DAYS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%b %Y", "%B %Y", "%Y")
_TIMES = ("%H:%M", "%H:%M:%S", "%I:%M%p", "%I:%M:%S%p")
_LONGEST = 40


class Dates:
    def __init__(self) -> None:
        self._orders: set[str] = set()  # those that some date of the table can only be read in

    def is_ambiguous(self, cell: str) -> bool:
        """Whether it has to wait for the table's other dates. One that does not is a clue to those."""
        if not (found := _YEAR_LAST.fullmatch(cell)):
            return False
        readings = _readings(found)
        if found[2] != "." and len(found[4]) == 2 and "%m %d" not in readings:
            return bool(readings)  # 15/01/02 may start with its year
        if len(readings) == 1 and found[2] != ".":
            self._orders.update(readings)
        return len(set(readings.values())) > 1

    def read(self, cell: str) -> datetime | None:
        """In UTC. It is None for what is no date, or could be two."""
        if not cell or len(cell) > _LONGEST:
            return None
        if found := _YEAR_LAST.fullmatch(cell):
            readings = _readings(found)
            if self.is_ambiguous(cell):
                return readings.get(min(self._orders)) if len(self._orders) == 1 else None
            return next(iter(readings.values()), None)
        if found := _UNIX_TIME.fullmatch(cell):
            return datetime(1970, 1, 1) + timedelta(seconds=int(found[1]))
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(cell.removesuffix(" UTC"))
            return (time.astimezone(UTC) if time.tzinfo else time).replace(tzinfo=None, microsecond=0)
        if not (found := _ANY.fullmatch(cell)):
            return None
        return _parsed(" ".join(re.findall(r"\w+", found["day"])), _DAYS, found["time"])


def _readings(found: re.Match[str]) -> dict[str, datetime]:
    """By the order of day and month. Nobody who writes dots puts the month first."""
    day, year = f"{found[1]} {found[3]} {found[4]}", "%Y" if len(found[4]) == 4 else "%y"
    orders = ("%d %m",) if found[2] == "." else ("%d %m", "%m %d")
    return {one: time for one in orders if (time := _parsed(day, (f"{one} {year}",), found["time"]))}


def _parsed(day: str, forms: tuple[str, ...], time: str | None) -> datetime | None:
    text = f"{day} {time.replace(' ', '')}" if time else day
    for form in [f"{form} {clock}" for form in forms for clock in _TIMES] if time else forms:
        with suppress(ValueError):
            return datetime.strptime(text, form)
    return None
