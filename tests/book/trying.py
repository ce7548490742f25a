"""Run a chapter with the change that it suggests, in a fork of one process that has the imports."""

import copy
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

from cells import describe, is_folded, names, suppliers
from nbformat.v4 import new_code_cell

IMPORTS = [
    *("IPython", "matplotlib_inline.backend_inline", "nbformat", "numba", "pytest"),
    *("ranknorm.datasets", "ranknorm.experiments", "ranknorm.plots", "ranknorm.sklearn"),
    *("ranknorm.symbolic", "torch._dynamo"),
]


class Suggestion:
    """A chapter's code cells, and where "Try it." stands, one that asserts what it promises."""

    def __init__(self, cells, position, folder):
        self.change, self.folder = cells[position].metadata["try"], folder
        paragraph = next(
            later for later in range(position, len(cells)) if "**Try it.**" in cells[later].source
        )
        promise = new_code_cell(f"assert {self.change['then']}")
        cells = [*cells[:paragraph], promise, *cells[paragraph:]]
        self.cells = [cell for cell in cells if cell.cell_type == "code"]
        self.changed, self.promise = map(self.cells.index, (cells[position], promise))

    def faults(self):
        """What goes wrong when a reader makes the change."""
        cells = copy.deepcopy(self.cells)
        changed = cells[self.changed]
        changed.source = changed.source.replace(self.change["replace"], self.change["with"])
        # The short run cannot see a cell that only alters an object. The whole has the last word.
        for chosen in (connected(cells, self.changed, self.promise), range(len(cells))):
            faults = [
                f"{describe(cells[position])} raises {error}"
                for position, error, explained in self.run(cells, chosen)
                if not (explained and position > self.changed and is_folded(cells[position]))
            ]
            if not faults:
                break
        return faults

    def needs_the_change(self):
        """Whether the promise, and nothing before it, fails in the chapter as it stands."""
        cells = self.cells[: self.promise + 1]
        errors = self.run(cells, connected(cells, self.changed, self.promise))
        return errors == [(self.promise, "AssertionError()", False)]

    def run(self, cells, chosen):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(IMPORTS)
        sources = {position: cells[position].source for position in chosen}
        with ProcessPoolExecutor(1, context) as pool:
            return pool.submit(errors_in, sources, self.folder).result()


def connected(cells, index, *wanted):
    """The changed cell, the cells that need it, any others wanted, and all that those need."""
    needs = [set(suppliers(cells, position).values()) for position in range(len(cells))]
    chosen, touched = {index, *wanted}, set(names(cells[index].source).defined)
    for position in range(index + 1, len(cells)):
        found = names(cells[position].source)
        if found.used & (touched - names(cells[index].source).imported):
            chosen.add(position)
            touched |= found.defined - found.imported
        else:
            touched -= found.defined
    for position in reversed(range(len(cells))):
        if position in chosen:
            chosen |= needs[position]
    return sorted(chosen | {0})  # the first cell sets the style and the precision


def errors_in(sources, folder):
    """For each cell that fails: its position, its error, and if that is a check with a message."""
    from IPython.utils.capture import capture_output

    shell, errors = start_shell(folder), []
    for position, source in sources.items():
        with capture_output():
            result = shell.run_cell(source)
        if error := result.error_before_exec or result.error_in_exec:
            explained = isinstance(error, AssertionError) and bool(str(error))
            errors.append((position, repr(error), explained))
    return errors


def start_shell(folder):
    import matplotlib
    import torch
    from IPython import InteractiveShell
    from IPython.core.pylabtools import select_figure_formats
    from traitlets.config import Config

    os.chdir(folder)
    torch.set_num_threads(1)  # a pool of threads would not survive the fork
    torch.manual_seed(0)
    config = Config(HistoryManager={"enabled": False}, InteractiveShell={"xmode": "Minimal"})
    shell = InteractiveShell.instance(config=config)
    shell.display_formatter.active_types = shell.display_formatter.format_types
    select_figure_formats(shell, "png")
    matplotlib.use("module://matplotlib_inline.backend_inline")
    return shell
