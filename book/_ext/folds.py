"""Tell the checks from the rest: on the bar of a folded cell, and in the style of their labels."""

from docutils import nodes


def name_folds(app, doctree):
    for cell in doctree.findall(nodes.container):
        if cell.get("hide_mode") == "input":
            is_silent = cell[-1].get("nb_element") != "cell_code_output"
            what = "check" if is_silent and "assert" in cell.astext() else "code"
            cell["prompt_show"], cell["prompt_hide"] = (
                f"Show the {what}",
                f"Hide the {what}",
            )


def mark_labels(app, doctree):
    for bold in doctree.findall(nodes.strong):
        if bold.astext().startswith("Check: "):
            bold.parent["classes"].append("check")


def setup(app):
    app.connect("doctree-read", mark_labels)
    app.connect("doctree-read", name_folds)
    return {"parallel_read_safe": True}
