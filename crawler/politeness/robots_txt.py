"""What a robots.txt asks of this crawler, beyond the paths that it disallows."""

import re
from collections import defaultdict

from protego import Protego

from fanstyle.core.decoding import decode
from fanstyle.crawler.pages.errors import TemporaryFaultError, raise_site_message
from fanstyle.crawler.pages.markup import parse_html
from fanstyle.crawler.politeness.settings import BOT_NAME

_RESERVATION = re.compile(r"content-signal\s*:.*\bai-train\s*=\s*no\b", re.IGNORECASE)
_AGENT_LINE = re.compile(r"\s*user[- ]?agent\b\s*:?\s*(\*(?![^\s#])|[\w-]*)", re.IGNORECASE)


def rules_in(body: bytes) -> str:
    """An error page that comes with HTTP 200 must not pass for a file without rules."""
    text = decode(body)
    if text.lstrip().startswith("<") or "FanFiction.Net Error Type" in text:
        raise_site_message(parse_html(body))
        raise TemporaryFaultError("a web page came in its place")
    return _with_exact_agents(text)


def _with_exact_agents(rules: str) -> str:
    """A group is ours only under our whole name (RFC 9309). Protego would take one for `fan` too."""
    lines = []
    for line in rules.splitlines():
        if named := _AGENT_LINE.match(line):
            line = f"User-agent: {named[1] if named[1].lower() in (BOT_NAME, '*') else 'other'}"
        lines.append(line)
    return "\n".join(lines)


def required_delay(rules: str) -> float:
    """The longest that Crawl-delay and Request-rate ask of this crawler, in seconds."""
    rules = _with_exact_agents(rules)
    rate = Protego.parse(rules).request_rate(BOT_NAME)
    return max([0.0, *_crawl_delays(rules), rate.seconds / rate.requests if rate and rate.requests else 0])


def _crawl_delays(rules: str) -> list[float]:
    """All that apply. Protego keeps only the last, and none that stands above the first group."""
    delays: dict[str, list[float]] = defaultdict(list)
    agents, is_heading = ["*"], False
    for line in rules.lower().splitlines():
        name, _, value = (part.strip() for part in line.partition("#")[0].partition(":"))
        if name == "user-agent":
            agents = [*(agents if is_heading else ()), value]
        elif name == "crawl-delay" and (seconds := re.match(r"[0-9]*\.?[0-9]+", value)):
            for agent in agents:
                delays[agent].append(float(seconds[0]))
        is_heading = name == "user-agent" or (is_heading and not name)
    return delays[BOT_NAME] or delays["*"]


def reserved_rights(rules: str) -> str | None:
    """The line that says `ai-train=no`, whichever crawler it is addressed to."""
    lines = (line.partition("#")[0].strip() for line in rules.splitlines())
    return next((line for line in lines if _RESERVATION.match(line)), None)
