"""No modules import each other in a circle, not even for types or inside a function."""

from graphlib import TopologicalSorter

import grimp


def test_imports_have_no_cycle():
    graph = grimp.build_graph("samesay", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert "samesay._scoring.pipeline" in imports["samesay._checker"]
    # Raises CycleError, which names the modules.
    TopologicalSorter(imports).prepare()
