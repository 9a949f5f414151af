"""Scrapy's settings. Its own defaults are neither polite nor closed, so each one that matters is set."""

from importlib.metadata import version

from fanstyle.crawler.pages.markup import MAX_PAGE_BYTES

BOT_NAME = "fanstyle"

# Honest: the crawler says what it is, and comes from the user's own address with no one's cookies.
USER_AGENT = f"{BOT_NAME}/{version('fanstyle')} (a crawler for authorship research)"
COOKIES_ENABLED = False
HTTPPROXY_ENABLED = False

# Polite. Scrapy ignores Crawl-delay and Retry-After, and its jitter can undercut a delay,
# so the pace is kept by `PaceMiddleware` and retries are made by the spiders.
ROBOTSTXT_OBEY = True
ROBOTSTXT_USER_AGENT = BOT_NAME
CONCURRENT_REQUESTS = 1
RETRY_ENABLED = False
METAREFRESH_ENABLED = False
DOWNLOAD_HANDLERS = dict.fromkeys(
    ("http", "https"), "fanstyle.crawler.politeness.middlewares.SingleTryHandler"
)
REDIRECT_MAX_TIMES = 5
DOWNLOADER_MIDDLEWARES = {
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "fanstyle.crawler.politeness.middlewares.RulesMiddleware": 100,
    "fanstyle.crawler.politeness.middlewares.FalseGzipMiddleware": 595,
    "fanstyle.crawler.politeness.middlewares.PaceMiddleware": 950,
}

# Closed: both would listen on a port and run the code that is sent to it.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
EXTENSIONS_BASE: dict[str, int] = {}  # none is needed, and even those that are off take long to import

DOWNLOAD_TIMEOUT = 60
DOWNLOAD_MAXSIZE = MAX_PAGE_BYTES
DOWNLOAD_VERIFY_CERTIFICATES = True
TWISTED_REACTOR_ENABLED = False  # a reactor cannot be started twice, and a program may crawl twice
