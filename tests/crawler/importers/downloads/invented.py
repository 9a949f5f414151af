"""Small invented downloads, in each program's markup."""

import zipfile

from tests.crawler.importers.invented import zipped

SITE_STORY, SITE_AUTHOR = "https://www.fanfiction.net/s/7/1/", "https://www.fanfiction.net/u/42/quill"
AO3_WORK = "https://archiveofourown.org/works/7"


def pseud(account, name=None):
    shown = f"{name} ({account})" if name else account
    return f'<a rel="author" href="https://ao3.org/users/{account}/pseuds/{name or account}">{shown}</a>'


def book(pages, extra=(), method=zipfile.ZIP_DEFLATED):
    """`pages` are the bodies by file name, or in a list."""
    pages = pages if isinstance(pages, dict) else {f"p{at}.xhtml": page for at, page in enumerate(pages)}
    items = "".join(f'<item id="{name}" href="{name}"/><itemref idref="{name}"/>' for name in pages)
    members = {"mimetype": "application/epub+zip", "EPUB/content.opf": f"<package>{items}</package>"}
    for name, body in pages.items():
        members[f"EPUB/{name}"] = (
            f"<?xml version='1.0'?><html><head><title/></head><body>{body}</body></html>"
        )
    return zipped(members | dict(extra), method)


def title_page(address=SITE_STORY, byline=f'<a href="{SITE_AUTHOR}">quill</a>', title="Tides", **fields):
    fields = {"Category": "Moon Ship", "Status": "Completed"} | fields
    lines = "".join(f"<b>{name}:</b> {value}<br/>" for name, value in fields.items() if value is not None)
    return f'<h3><a href="{address}">{title}</a> by {byline}</h3><div>{lines}</div>'


def chapter(text="<p>It rained.</p>", heading="Gale"):
    return f"<h3>{heading}</h3><div>{text}</div>"


def note(text):
    return f'<blockquote class="userstuff"><p>{text}</p></blockquote>'


def ao3_preface(byline=None, fandoms=("Moon Ship",), stats="Updated: 2014-05-20 Words: 1,200 Chapters: 2/?"):
    links = ", ".join(f"<a href='/tags/x'>{name}</a>" for name in fandoms)
    return (
        f'<div id="preface"><p class="message">At <a href="{AO3_WORK}">{AO3_WORK}</a>.</p><dl class="tags">'
        f"<dt>Rating:</dt><dd><a>Explicit</a></dd><dt>Category:</dt><dd><a>Gen</a></dd>"
        f"<dt>Fandom{'s' * (len(fandoms) > 1)}:</dt><dd>{links}</dd><dt>Language:</dt><dd>Español</dd>"
        f"<dt>Stats:</dt><dd>Published: 2014-05-13 {stats}</dd></dl><h1>Tides</h1>"
        f'<div class="byline">by {byline or pseud("quill", "Wren")}</div><p>Summary</p>{note("A trip.")}'
        f"<ul><li class='byline'>Inspired by {pseud('other')}</li></ul></div>"
    )


def ao3_chapter(heading, text, above="", below=""):
    return (
        f'<div class="meta"><h2>{heading}</h2>{above}</div><div class="userstuff"><p>{text}</p></div>{below}'
    )


def ao3_html(*chapters, **preface):
    chapters = chapters or (ao3_chapter("Chapter 1: Gale", "One."), ao3_chapter("Chapter 2", "Two…"))
    return (
        f"<!DOCTYPE html>\n<html><body>{ao3_preface(**preface)}\n"
        f'<div id="chapters" class="userstuff">{"".join(chapters)}</div>\n'
        f'<div id="afterword"><div id="endnotes"><p>End Notes</p>{note("Bye.")}</div></div></body></html>'
    )


def ao3_page(number, text):
    return (
        "<!DOCTYPE html>\n<html><head><title>Tides [Archive of Our Own]</title></head><body>"
        '<a href="/downloads/7/Tides.epub?updated_at=1">EPUB</a><dl class="work meta group">'
        '<dd class="rating tags"><a>Not Rated</a></dd><dd class="fandom tags"><a>Moon Ship</a></dd>'
        '<dd class="stats"><dl><dt>Published:</dt><dd>2014-05-13</dd><dt>Chapters:</dt><dd>2/2</dd>'
        '<dt>Kudos:</dt><dd>9</dd></dl></dd></dl><div id="workskin"><h2 class="title heading">Tides</h2>'
        f'<h3 class="byline heading">{pseud("quill")}</h3><div id="chapters"><div id="chapter-{number}">'
        f'<h3 class="title"><a>Chapter {number}</a>: Gale</h3><h3>Notes:</h3>{note("Hello.")}'
        f'<div class="userstuff module"><h3 class="landmark heading">Chapter Text</h3><p>{text}</p></div>'
        f'</div></div></div><div id="feedback">{note("A comment.")}</div></body></html>'
    )


def ffdownloader_txt(*chapters, **changes):
    chapters = chapters or ("One…\n\nChapter 2\n\n*sighs* _so_", "Two.")
    fields = {
        "Story": "Tides",
        "Storylink": SITE_STORY,
        "Category": "Moon Ship",
        "Genre": "Drama/Hurt/Comfort",
        "Author": "quill",
        "Authorlink": SITE_AUTHOR,
        "Last updated": "05/04/2014",
        "Rating": "K+",
        "Content": f"Chapter 1 to {len(chapters)} of {len(chapters)} chapters",
        "Summary": "Rating: M",
    } | changes
    header = "".join(f"\t\t{name}: {value}\n\n" for name, value in fields.items())
    body = "".join(f"*Chapter {at}*: Gale\n\n\n\t\t\t{text}\n\n\n" for at, text in enumerate(chapters, 1))
    return f"Tides\n\n\n\n{header}\n\n{body}"


def texts(story):
    return {one.chapter: one.text for one in story.chapters}


def notes(story):
    return [(one.chapter, one.kind, one.text) for one in story.notes]
