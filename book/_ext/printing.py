"""Give the PDF the site's numbers and links, and leave out the code that the site folds away."""

from docutils import nodes
from sphinx import addnodes
from sphinx.transforms.post_transforms import SphinxPostTransform

# A proof has no title for a frame's bar, and code in a frame cannot break across pages.
UNFRAMED = {
    "proof": r"[1]{\par}{\par\nobreak\hfill$\square$\par}",
    "solution": r"[2]{\par\noindent\textbf{#2}\par\nobreak}{\par}",
}


def latex(text):
    return nodes.raw("", text, format="latex")


def number_like_the_site(app, page):
    """LaTeX would number every page as a chapter, the front page's sections included."""
    name, env = page["docname"], app.env
    chapter = env.toc_secnumbers.get(name, {}).get("")
    if chapter:
        setup = rf"\setcounter{{secnumdepth}}{{0}}\setcounter{{chapter}}{{{chapter[0] - 1}}}"
        setup += r"\gdef\thefigure{\thechapter.\arabic{figure}}"
    else:
        first = min(
            env.toc_fignumbers.get(name, {}).get("figure", {}).values(), default=(1,)
        )
        setup = r"\setcounter{secnumdepth}{-1}\gdef\thefigure{\arabic{figure}}"
        setup += rf"\setcounter{{figure}}{{{first[-1] - 1}}}\gdef\thetable{{}}"
    page.insert(0, latex(r"\clearpage" + setup))


def label_boxes(app, page):
    """The LaTeX writer gives claims and exercises no label that a link could find."""
    name = page["docname"]
    exercises = app.env.toc_fignumbers.get(name, {}).get("exercise", {})
    for box in list(page.findall(nodes.Admonition)):
        for anchor in box["ids"]:
            label = ""
            if anchor in exercises or "claim" in box["classes"]:
                number = ".".join(map(str, exercises.get(anchor, ())))
                label = rf"\expandafter\def\csname @currentlabel\endcsname{{{number}}}"
                label += rf"\label{{{name}:{anchor}}}"
            box.parent.insert(box.parent.index(box), latex(r"\phantomsection" + label))


def place_boxes(page):
    """A box gets room to start in, along with any heading just above it."""
    for box in list(page.findall(nodes.Admonition)):
        parent, index = box.parent, box.parent.index(box)
        before = [node for node in parent[:index] if not isinstance(node, nodes.target)]
        headed = bool(before) and isinstance(before[-1], nodes.title)
        if kind := next((k for k in UNFRAMED if is_kind(box, k)), None):
            begin = r"\begingroup\renewenvironment{sphinxadmonition}" + UNFRAMED[kind]
            parent[index : index + 1] = [latex(begin), box, latex(r"\endgroup")]
        first, lines = (parent, 12) if headed else (box, 6)
        room = latex(rf"\par\Needspace{{{lines}\baselineskip}}")
        first.parent.insert(first.parent.index(first), room)


def is_kind(box, kind):
    # A theorem has the class "proof" too, and a title.
    is_titled = isinstance(box[0], nodes.title)
    return kind in box["classes"] and is_titled == (kind == "solution")


class KeepWorksUnderTheirHeadings(SphinxPostTransform):
    """Sphinx would gather all works in one list, which hides how much of each we opened."""

    default_priority = 700
    formats = ("latex",)

    def run(self):
        for work in list(self.document.findall(nodes.citation)):
            anchor = rf"\hypertarget{{cite.{work['docname']}:{work['ids'][0]}}}{{}}"
            entry = work.next_node(nodes.paragraph)
            entry.insert(0, latex(r"\hangindent=2em" + anchor))
            work.parent.replace(work, entry)


def prepare(app, doctree, docname):
    if app.builder.format != "latex":
        return
    for cell in doctree.findall(nodes.container):
        if "tag_hide-input" in cell["classes"]:
            for code in list(cell.findall(is_input)):
                code.parent.remove(code)
    pages = list(doctree.findall(addnodes.start_of_file))
    for page in pages:
        number_like_the_site(app, page)
        place_boxes(page)
        label_boxes(app, page)
    # The front page's sections belong in one preface.
    doctree.next_node(nodes.section).insert(
        1,
        latex(
            r"\setcounter{secnumdepth}{-1}\gdef\thefigure{\arabic{figure}}\chapter{About this book}"
            r"\let\realchapter\chapter\let\chapter\section"
        ),
    )
    pages[0].insert(0, latex(r"\let\chapter\realchapter"))


def is_input(node):
    return isinstance(node, nodes.container) and "cell_input" in node["classes"]


def setup(app):
    app.connect("doctree-resolved", prepare)
    app.add_post_transform(KeepWorksUnderTheirHeadings)
    return {"parallel_read_safe": True}
