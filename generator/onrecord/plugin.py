"""The MkDocs plugin. It hands over files that `site.compose` has already made."""

import logging
import sys
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

from mkdocs.config import Config, config_options
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page
from mkdocs.utils import get_relative_url

from onrecord import clock
from onrecord.errors import OnrecordError
from onrecord.ledger.layout import Layout
from onrecord.site import paths
from onrecord.site.compose import TEMPLATES_FOLDER, Settings, Site, compose_site
from onrecord.site.navigation import with_records

log = logging.getLogger("mkdocs.plugins.onrecord")
_SEARCH_DIALOG = 'data-md-component="search" role="dialog"'


class Options(Config):  # type: ignore[no-untyped-call]
    as_of = config_options.Optional(config_options.Type(str))


class OnrecordPlugin(BasePlugin[Options]):  # type: ignore[no-untyped-call]
    preview = False
    site: Site

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self.preview = command == "serve"

    def on_config(self, config: MkDocsConfig) -> None:
        config.extra_css.insert(0, paths.STYLE)
        if config.theme.name == "material":
            # After the project's own overrides, and before the theme.
            config.theme.dirs.insert(
                1 if config.theme.custom_dir else 0, str(package_files("onrecord.site") / "theme")
            )

    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        """All that can fail is done here, before MkDocs empties the last built site."""
        as_of = self.config.as_of or clock.today()
        settings = Settings(
            config.site_name,
            config.site_url,
            Path(config.docs_dir),
            config.use_directory_urls,
            as_of,
            self.preview,
        )
        try:
            self.site = compose_site(_layout(config), settings)
        except OnrecordError as error:
            raise PluginError(str(error)) from error
        for problem in self.site.problems:
            print(problem, file=sys.stderr)
        for file, why in self.site.left_out.items():
            log.info("Left out %s: %s.", file, why)
        config.nav = with_records(config.nav, self.site.nav, Path(config.docs_dir))

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        in_nav = {
            paths.HOME,
            paths.NEGATIVE,
            paths.SUPPORTED,
            paths.GUIDE,
            *map(paths.page_path, self.site.renderer.studies),
        }
        for path, content in self.site.files.items():
            if path not in files.src_uris:
                inclusion = InclusionLevel.INCLUDED if path in in_nav else InclusionLevel.NOT_IN_NAV
                source: dict[str, Any] = (
                    {"abs_src_path": str(content)} if isinstance(content, Path) else {"content": content}
                )
                files.append(File.generated(config, path, inclusion=inclusion, **source))

    def on_page_markdown(self, markdown: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        return markdown if page.file.generated_by else self.site.expand(markdown, page.file.src_uri)

    def on_page_content(self, html: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        return (
            self.site.renderer.render("problems.html", problems=self.site.problems) + html
            if self.site.problems
            else html
        )

    def on_post_page(self, output: str, /, *, page: Page, config: MkDocsConfig) -> str:
        meta = page.meta if page.file.generated_by else {}
        head = self.site.renderer.head(get_relative_url("./", page.url), meta)
        return _with_named_dialog(output.replace("</head>", head + "</head>", 1))

    def on_post_template(self, output_content: str, /, *, template_name: str, config: MkDocsConfig) -> str:
        return _with_named_dialog(output_content)

    def on_serve(self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: Any) -> None:
        layout = _layout(config)
        layout.records.mkdir(exist_ok=True)
        for folder in (layout.records, layout.root / TEMPLATES_FOLDER):
            if folder.is_dir():
                server.watch(str(folder))


def _layout(config: MkDocsConfig) -> Layout:
    return Layout(Path(config.config_file_path).resolve().parent)


def _with_named_dialog(html: str) -> str:
    """Material leaves its search dialog without a name for screen readers."""
    return html.replace(f"{_SEARCH_DIALOG}>", f'{_SEARCH_DIALOG} aria-label="Search">', 1)
