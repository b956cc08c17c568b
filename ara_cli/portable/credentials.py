"""Recognises credentials: by the name that they are given, and by the shapes that services issue."""

from __future__ import annotations

import functools
import glob
import os
import re
from typing import Any, Iterator, Mapping, Sequence

_SURE_NAME = re.compile(
    r"(^|_)(secret|apikey|credentials?|authorization|cookie|webhook(_url)?|connection_string)$"
    r"|(password|passwd|passphrase|_pwd)$"
    r"|(^|_)(db|pg|mysql|redis|smtp|mail|ftp|admin|user)_pass$"
    r"|(^|_)(api|access|private|secret|account|auth|licen[sc]e|signing|encryption)_key(_id)?$"
    r"|(^|_)(wandb|comet|neptune|hf|openai|anthropic|gemini|google|azure|aws)_key$"
    r"|(^|_)(access|auth|api|bearer|refresh|session|hf|hub|github|gh|gitlab|slack|bot)_token$"
)
# To a language model, a token is a piece of text. Under these names, the value has to look the part.
_DOUBTFUL_NAME = re.compile(r"(^|_)(token|auth)$")
_SECRET_VARIABLE = re.compile(r"(^|_)(token|secret|pass|pat|auth|apikey|cookie|credentials?|password)($|_)")
_HARMLESS_NAME = re.compile(
    r"(^|_)(pad|eos|bos|unk|mask|sep|cls)_token$|_(sock|file|path|dir|type|mode|method|enabled)$"
)
_NUMBER = re.compile(r"[-+.\deE]+")
_MEASUREMENT = re.compile(r"[-+]?(\d*\.\d+.*|\d+[a-zA-Z%/]{1,8})")
_STAND_IN = re.compile(
    r"\[redacted.*|.*\{[^{}]*\}.*|[$<*%].*|(/|~/|\.\.?/)[\w./-]*\.\w+|[A-Z]+(_[A-Z]+)+"
    r"|(?i:none|null|true|false|nan|-?infinity|unset|default|required|optional|bearer|basic|token)\s*"
)
_LONG_RUN = re.compile(r"[A-Za-z0-9]{16,}")

# Each opens with a literal, which makes the search fast.
_ISSUED = [
    re.compile(shape)
    for shape in (
        rb"hf_(?=[A-Za-z]*\d|\w{34}\b)[A-Za-z0-9]{16,}",
        rb"sk-(?=[\w-]{0,99}\d)(?=[\w-]{0,99}[A-Za-z0-9]{16})[\w-]{20,}",
        rb"gh[pousr]_[A-Za-z0-9]{20,}",
        rb"github_pat_\w{20,}",
        rb"glpat-[\w-]{20,}",
        rb"wandb_v1_\w{20,}",
        rb"xox[abprs]-[\w-]{20,}",
        rb"AKIA[A-Z0-9]{16}\b",
        rb"AIza[\w-]{35}\b",
        rb"eyJ[\w-]{8,1000}\.eyJ[\w-]{8,}\.[\w-]{8,}",
    )
]
_INTRODUCED = [
    re.compile(shape)
    for shape in (
        rb"://([\w.~%+-]*:[^\s/@\"'\\{$]+|[\w-]{20,})@",
        rb"uthorization: ?(?i:basic|bearer|token) ([\w.~+/=-]{8,})",
        rb"UTHORIZATION: ?(?i:basic|bearer|token) ([\w.~+/=-]{8,})",
        rb"Bearer ((?=[A-Za-z]*[\d._-])[\w.~+/=-]{16,})",
        rb"hooks\.slack\.com/services/([\w/]{10,})",
        rb"PRIVATE KEY-----((?:[A-Za-z0-9+/=\s]|\\[nr]){40,})",
    )
]
_NAME_ENDINGS = (
    *(b"pass", b"pwd", b"secret", b"key", b"token", b"credential"),
    *(b"auth", b"cookie", b"webhook", b"connection"),
)
_REST_OF_NAME = rb"""[a-z_]{0,10}(?:(\\?["'])?[ \t]*[:=][ \t]*|( +|\\?["'], *))"""
_NAME_BACKWARDS = re.compile(rb"[\w.-]*")
# In JSON, a closing quote is followed by one of these. So no value spans the numbers between two strings.
_OPENS = rb"(?![\s,:\]}])"
_QUOTED = re.compile(
    rb'"' + _OPENS + rb'((?:[^"\\\n]|\\.){1,4000})"'
    rb"""|'((?:[^'"\\\n]|\\\\){1,4000})'"""
    rb'|\\"([^"\\\n]{1,4000})\\"'
)
_BARE = re.compile(rb"""([\w+/=@!#%^*~.-]{1,4000})(?=[\s,;&"'\\)\]}]|\Z)""")
_SETTING = re.compile(r"""^[ \t]*(?:export +)?([\w.]+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S*))""", re.M)
_EXAMPLES = (".example", ".sample", ".template", ".dist")


@functools.lru_cache(maxsize=4096)
def _words(name: str) -> str:
    """`X-Api-Key`, `apiKey` and `api.key` all end in `api_key`."""
    return re.sub(r"[-.]|(?<=[a-z])(?=[A-Z])", "_", name).lower()


def _mixes_letters_and_digits(text: str) -> bool:
    return bool(re.search(r"\d", text) and re.search(r"[A-Za-z]", text))


def _looks_generated(value: str) -> bool:
    return any(map(_mixes_letters_and_digits, _LONG_RUN.findall(value)))


def is_credential(name: str, value: str) -> bool:
    """Of a param, a flag or a field."""
    name = _words(name)
    if len(value) < 6 or _HARMLESS_NAME.search(name):
        return False
    if _SURE_NAME.search(name):
        return not (_STAND_IN.fullmatch(value) or _MEASUREMENT.fullmatch(value))
    if not _DOUBTFUL_NAME.search(name) or not re.fullmatch(r"[\w+/=.:~-]{10,}", value, re.ASCII):
        return False
    if _STAND_IN.fullmatch(value) or _MEASUREMENT.fullmatch(value) or _NUMBER.fullmatch(value):
        return False
    return _mixes_letters_and_digits(value) or len(value) >= 16


def can_be_replaced(value: str) -> bool:
    """Short or numeric values are never replaced wherever they occur: that could alter a result."""
    if _NUMBER.fullmatch(value) or value.lstrip("-") == "Infinity":
        return False
    return len(value) >= 8 or (len(value) >= 6 and _mixes_letters_and_digits(value))


@functools.lru_cache(maxsize=4096)
def _is_secret_variable(variable: str, value: str) -> bool:
    name = _words(variable)
    is_a_setting = name.startswith("token_") and value.isalpha()  # TOKEN_LEVEL=character
    if is_a_setting or _HARMLESS_NAME.search(name):
        return False
    is_a_long_key = name.endswith("_key") and len(value) >= 16
    return bool(_SURE_NAME.search(name) or _SECRET_VARIABLE.search(name) or is_a_long_key)


def in_variables(variables: Mapping[str, str]) -> Iterator[str]:
    return (value for variable, value in variables.items() if _is_secret_variable(variable, value))


def in_dotenv_files(root: str) -> Iterator[str]:
    """Those that a script in the project would load. There, a generated value counts under any name."""
    folder = glob.escape(root)
    for path in (*glob.glob(f"{folder}/.env*"), *glob.glob(f"{folder}/*/.env"), f"{root}/../.env"):
        if path.endswith(_EXAMPLES) or not os.path.isfile(path) or not os.access(path, os.R_OK):
            continue
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            settings = {name: "".join(values) for name, *values in _SETTING.findall(file.read(1_000_000))}
        yield from in_variables(settings)
        yield from (value for value in settings.values() if "/" not in value and _looks_generated(value))


def in_params(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from in_params(item, str(key))
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from in_params(item, name)
    elif isinstance(value, str):
        if is_credential(name, value) or (_words(name).endswith("_key") and _looks_generated(value)):
            yield value
        else:
            yield from in_variables({name: value} if name.isupper() else {})
            yield from in_text(value.encode(errors="replace"))


def in_command(words: Sequence[str]) -> Iterator[str]:
    for flag, word in zip(["", *words], words):
        yield from in_params(word, flag if flag.startswith("--") else "")


def _is_bare_credential(name: str, value: str) -> bool:
    """Without quotes it may be a number, or in code the name of something else."""
    if _NUMBER.fullmatch(value) or not is_credential(name, value):
        return False
    if _mixes_letters_and_digits(value):
        return not re.fullmatch(r"(self|args|cfg|config|os)\..*", value)
    return not re.search(r"[_.]", value) and len(value) >= 8 and not _SURE_NAME.search(value.lower())


def _field_value(content: bytes, ending: re.Match[bytes]) -> tuple[int, int] | None:
    """The span of the value that follows a name, if it is a credential."""
    quoted_name, gap = ending.groups()
    value = _QUOTED.match(content, ending.end())
    if not value and not quoted_name:
        value = _BARE.match(content, ending.end())
    if not value:
        return None
    name_end = ending.start() + len(re.split(rb"[^a-z_]", ending.group(), maxsplit=1)[0])
    backwards = _NAME_BACKWARDS.match(content[max(0, name_end - 60) : name_end][::-1])
    name = backwards.group()[::-1].decode() if backwards else ""
    if gap and not name.startswith("--"):  # only a flag takes the next word as its value
        return None
    group = value.lastindex or 1
    text = value.group(group).decode(errors="replace")
    accepts = _is_bare_credential if value.re is _BARE else is_credential
    return value.span(group) if accepts(name, text) else None


def _named_spans(content: bytes) -> Iterator[tuple[int, int]]:
    lowered = content.lower()
    for ending in filter(lowered.__contains__, _NAME_ENDINGS):
        for found in re.finditer(ending + _REST_OF_NAME, lowered):
            span = _field_value(content, found)
            if span:
                yield span


def shaped_spans(content: bytes) -> Iterator[tuple[int, int]]:
    """Where the text has a credential that its shape alone gives away."""
    for shape in _ISSUED:
        for found in shape.finditer(content):
            before = content[max(0, found.start() - 2) : found.start()]
            if not before[-1:].isalnum() or before == b"\\n":  # or `task-` would end in `sk-`
                yield found.span()
    for shape in _INTRODUCED:
        for found in shape.finditer(content):
            yield found.span(1)


def spans_in(content: bytes) -> list[tuple[int, int]]:
    return [*shaped_spans(content), *_named_spans(content)]


def in_text(content: bytes) -> Iterator[str]:
    return (os.fsdecode(content[start:end]) for start, end in spans_in(content))
