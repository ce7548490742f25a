"""The LaTeX that `make pdf` would get for a book of one short chapter."""

import re

import pytest
from sphinx.cmd.build import build_main

FILES = {
    "conf.py": "project = 'b'\nextensions = ['sphinx_proof', 'sphinx_exercise', 'printing']",
    "index.rst": "Book\n====\n\n.. toctree::\n   :numbered:\n\n   chapter",
    "chapter.rst": """
Chapter
=======

.. prf:theorem:: Known
   :label: known

   By [Read]_ and [Unread]_.

.. prf:proof::

   Clear.

Exercises
---------

.. exercise::
   :label: ask

   Ask.

.. solution:: ask

   Answer.

Opened
------

.. [Read] A first work.

Not opened
----------

.. [Unread] A second work.
""",
}


@pytest.fixture(scope="module")
def tex(tmp_path_factory):
    folder = tmp_path_factory.mktemp("printing")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    assert build_main(["-q", "-b", "latex", str(folder), str(folder / "out")]) == 0
    return (folder / "out" / "b.tex").read_text("utf-8")


def test_only_proofs_and_solutions_lose_their_frames(tex):
    unframed = re.findall(r"\\begingroup\\renewenvironment.*?\\endgroup", tex, re.S)
    words = [re.findall("Known|Clear|Ask|Answer", box) for box in unframed]
    assert words == [["Clear"], ["Answer"]]


def test_no_page_can_end_between_a_heading_and_its_box(tex):
    before, after = tex.split(r"\section{Exercises}")
    assert before.rstrip().endswith(r"\Needspace{12\baselineskip}")
    assert "Needspace" not in after[: after.index("Ask.")]


def test_each_work_stays_under_its_heading_and_keeps_its_link(tex):
    order = re.findall(r"\\section\{\w* ?[Oo]pened\}|A \w+ work", tex)
    assert order == [r"\section{Opened}", "A first work", r"\section{Not opened}", "A second work"]
    assert re.findall(r"\\hypertarget\{(.+?)\}", tex) == [
        "cite.chapter:read",
        "cite.chapter:unread",
    ]
