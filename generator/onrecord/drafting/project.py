"""Starts a project, or adds what onrecord needs to an existing MkDocs one. Nothing is overwritten."""

from importlib.resources import files
from pathlib import Path

import yaml

from onrecord.drafting.drafts import templates
from onrecord.errors import OnrecordError, Problem
from onrecord.files import write_file
from onrecord.ledger.layout import CONFIG_NAMES, Layout
from onrecord.site.config_file import entry, read_config

WORKFLOW = ".github/workflows/onrecord.yml"
_GIT_LINES = {
    # A table's digest is over its bytes, so git must never convert its line ends.
    ".gitattributes": ("records/**/tables/*.csv -text", "records/**/witnesses/*.tsr binary"),
    # A killed command can leave a half-written file or site under a hidden name.
    ".gitignore": ("/site/", ".*.partial"),
}


def start_project(root: Path, *, workflow: bool) -> list[str]:
    """The files that were written or added to."""
    layout = Layout(root.resolve())
    contents: dict[str, str] = {}
    if any((root / name).exists() for name in CONFIG_NAMES):
        if (text := _with_plugin(layout.config)) is not None:
            has_crlf = b"\r\n" in layout.config.read_bytes()
            contents[layout.config.name] = text.replace("\n", "\r\n") if has_crlf else text
    else:
        contents["mkdocs.yml"] = templates.get_template("mkdocs.yml").render(
            name=layout.root.name or "Records"
        )
        if not (root / "site_src/index.md").exists():
            contents["site_src/index.md"] = templates.get_template("index.md").render()
    if workflow and not (root / WORKFLOW).exists():
        contents[WORKFLOW] = files(__package__).joinpath("templates/workflow.yml").read_text("utf-8")
    encoded = {name: text.encode() for name, text in contents.items()}
    for name, lines in _GIT_LINES.items():
        held = (root / name).read_bytes() if (root / name).exists() else b""
        if missing := [line.encode() for line in lines if line.encode() not in held.splitlines()]:
            encoded[name] = b"\n".join([*filter(None, [held.rstrip(b"\n")]), *missing, b""])
    for path, data in {layout.unlinked(*name.split("/")): data for name, data in encoded.items()}.items():
        write_file(path, data)
    layout.records.mkdir(exist_ok=True)
    return list(encoded)


def _with_plugin(config: Path) -> str | None:
    """The configuration with one entry inserted, its comments and tags untouched. None if it is there."""
    text, top = read_config(config)
    plugins = entry(top, "plugins")
    if plugins is None and not top.flow_style and entry(top, "INHERIT") is None:
        # Naming any plugin turns the default one off, so it is named too.
        return text.rstrip("\n") + "\n\nplugins:\n  - search\n  - onrecord\n"
    if isinstance(plugins, yaml.CollectionNode):
        is_list = isinstance(plugins, yaml.SequenceNode)
        items = [item if is_list else item[0] for item in plugins.value]
        if any(item.value == "onrecord" or entry(item, "onrecord") for item in items):
            return None
        start, added = plugins.start_mark, "onrecord" if is_list else "onrecord: {}"
        if plugins.flow_style:
            inside = text.index("[" if is_list else "{", start.index) + 1
            return f"{text[:inside]}{added}{', ' if items else ''}{text[inside:]}"
        line = text.rfind("\n", 0, items[0].start_mark.index) + 1
        indent = len(text[line:]) - len(text[line:].lstrip(" "))
        return f"{text[:line]}{' ' * indent}{'- ' if is_list else ''}{added}\n{text[line:]}"
    remedy = "List `onrecord` under `plugins` by hand, then run this again"
    raise OnrecordError(Problem("the plugins are not listed here", remedy, config.name))
