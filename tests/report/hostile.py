"""Text that means something in one of the formats, and a reader that tells whether it stayed text."""

from markdown_it import MarkdownIt

HOSTILE = (
    "# <script>window.hit=1</script> a|b `c` *d* [e](f) ~~g~~ &amp; 100% ]]> \\ \"' {{ 7*7 }}"
    " <!-- /ara -->\n::error::boo ##[error]x \x1b[31m"
)
AS_SHOWN = HOSTILE.replace("\n", " ").replace("\x1b", "\\x1b")
HOSTILE_ID = '坏 <img src=x onerror="hit=1">|50%,a:b#c'


def rendered(markdown):
    """The text of each cell or paragraph, and the kinds of inline markup that a reader would see."""
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    inlines = [token.children for token in tokens if token.type == "inline"]
    kinds = {child.type for children in inlines for child in children}
    return ["".join(child.content for child in children) for children in inlines], kinds
