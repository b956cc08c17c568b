import pytest

from ara_cli.portable import globs


@pytest.mark.parametrize(
    ("pattern", "matched", "unmatched"),
    [
        ("*.json", ["a.json", ".a.json"], ["configs/m.json", "a.jsonl"]),
        ("**/*.json", ["a.json", "a/b/c.json"], ["a.json5"]),
        ("runs", ["runs", "runs/a/b"], ["runs2", "a/runs"]),
        ("runs/", ["runs/a"], ["runs2"]),
        ("runs/*", ["runs/a", "runs/a/b"], ["runs"]),
        ("ckpt[0-9]?.pt", ["ckpt1a.pt"], ["ckpt1/.pt", "ckptaa.pt"]),
        ("[!a]x", ["bx"], ["ax", "/x"]),
        ("run[1].log", ["run[1].log", "run1.log"], ["run2.log"]),
        (globs.escape("a*[b]?"), ["a*[b]?"], ["aa[b]?", "a*b?"]),
        ("[z-a]+(", ["z+("], ["b+("]),
    ],
)
def test_a_star_stops_at_a_slash_and_a_folder_covers_its_files(pattern, matched, unmatched):
    assert list(filter(globs.matcher([pattern]), matched + unmatched)) == matched
