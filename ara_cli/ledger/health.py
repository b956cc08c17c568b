"""What would keep a new run's evidence from reaching git whole."""

from ara_cli.ledger import git, hooks, layout, placing


def warnings_before_run(root: str) -> list[str]:
    placing.prepare(root)
    if refusal := git.refusal(root):
        return [f"no commit can be recorded, since git refuses this folder: {' '.join(refusal)}"]
    warnings = []
    # A pattern for the folder itself is the one thing that evidence/.gitignore cannot undo.
    if git.ignores(root, f"{layout.EVIDENCE}/.gitattributes"):
        warnings.append(f"git ignores {layout.EVIDENCE}/, so it cannot be committed; remove that pattern")
    if hooks.hooks_reach_evidence(root):
        warnings.append(f"pre-commit's hooks may alter {layout.EVIDENCE}/; exclude it with  ara init")
    return warnings
