"""Where things lie in a site. Every page is an index.md, so its links hold with or without folder URLs."""

HOME = "index.md"
NEGATIVE = "negative-results/index.md"
SUPPORTED = "supported-claims/index.md"
GUIDE = "how-to-read/index.md"
STYLE = "assets/onrecord.css"
FEED = "feed.xml"


def page_path(study: str, claim: str | None = None) -> str:
    return f"studies/{study}/{claim}/index.md" if claim else f"studies/{study}/index.md"


def badge_path(study: str, claim: str) -> str:
    return f"badges/{study}/{claim}.svg"


def folder_of(page: str) -> str:
    return page.removesuffix("index.md")
