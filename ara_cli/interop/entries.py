"""What a registry says of one claim, whatever its shape."""

import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll

from ara_cli.views.moving import FROM_ITS_CHECKS
from ara_cli.views.view import Problem

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
CODE_SPAN = r"(?<!`)(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`)"

_ENCODED = re.compile(rf"(?P<escape>\\.|&#?\w+;)|{CODE_SPAN}|\$[^$\n]+\$|(?P<break><br ?/?>)")
_EMPTY = ("", "none", "[]", "-", "—", "–", "n/a", "无")

# What a column or a bullet holds, by its label. The first match wins.
_LABELS = {
    "depends_on": r"depend.*|requires|(rests|builds) on|.*依赖.*|前置.*",
    "id": r"((claim|hypothesis|声明|主张|命题|假设) ?)?(id|编号|标识|序号|key|no|#)",
    "falsified_if": r"falsif.*|refuted if|wrong if|kill .*|.*(证伪|反证|否证|推翻|失败条件).*",
    "not_proved": r"not prove[dn]|limit(ation)?s?|out.of.scope|non.?claims?|未证明|局限性?|范围之?外",
    "status": r"(\w+ )?(status|state|verdict)|.*状态|判定",
    "statement": r"(\w+ )?(claims?|statement|hypothesis)( text)?|description"
    r"|.*(声明|主张|命题|论断|陈述|假设|内容|描述)",
    "tags": r"tags?|标签",
    "aliases": r"alias(es)?|别名",
}


@dataclass
class Listed:
    name: str  # as written; empty if it has none
    line: int
    label: str = ""  # what other entries call it, where that is not its name
    statement: str = ""
    falsified_if: str = ""
    not_proved: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    depends_on: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)

    def take(self, label: str, kind: str, source: str) -> None:
        """One cell or bullet. What has no field of its own becomes a note."""
        text = decoded(source)
        if text.lower().rstrip(".") in _EMPTY and not (kind == "statement" and text):
            return
        if kind == "falsified_if" and text.startswith(FROM_ITS_CHECKS):  # `export` wrote it, not the author
            self.notes.append(text)
        elif kind in ("statement", "falsified_if") and not getattr(self, kind):
            setattr(self, kind, text)
        elif kind == "not_proved":
            self.not_proved += text.split("\n")
        elif kind in ("depends_on", "tags", "aliases"):
            getattr(self, kind).extend(names_in(source))
        elif kind == "status":
            self.notes.append(f"{label} (written by hand, so it earns nothing): {text}")
        else:
            self.notes.append(f"{label}: {text}" if label else text)


@dataclass
class Registry:
    file: str
    entries: list[Listed] = field(default_factory=list)
    remarks: list[Problem] = field(default_factory=list)  # all that did not come in as it was written

    def remark(self, line: int, message: str, *hints: str) -> None:
        self.remarks.append(Problem(file=self.file, line=line, message=message, hints=list(hints)))


def kind_of(label: str) -> str:
    """A label in two languages, such as `状态 / Status`, is known by either."""
    parts = [part.strip(" .:：") for part in re.split(r"[/(（)）]", label.lower().replace("_", " "))]
    for part in parts:
        for kind, words in _LABELS.items():
            if re.fullmatch(words, " ".join(part.split())):
                return kind
    return ""


def decoded(source: str) -> str:
    """Escapes and entities are resolved. Code, formulas, links and emphasis stay as they were written."""

    def meant(found: re.Match[str]) -> str:
        if found["break"]:
            return "\n"
        return unescapeAll(found[0]) if found["escape"] else found[0]

    return _ENCODED.sub(meant, source).strip()


def bare(source: str) -> str:
    """Without any markup: the id in **[`C1`](c1.md)** is C1."""
    tokens = MARKDOWN.parseInline(source)[0].children or []
    return "".join(token.content for token in tokens if token.type in ("text", "code_inline")).strip()


def names_in(source: str) -> list[str]:
    listed = re.sub(r"^\[([^\[\]]*)\]$", r"\1", source.strip())
    return list(filter(None, map(bare, re.split(r"(?<!\\)[,，、；\n]|; |<br ?/?>", listed))))
