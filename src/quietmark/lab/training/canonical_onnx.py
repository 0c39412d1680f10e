"""The same network as the same bytes, so that training it again gives the same model hash.

The converters name and order things by counters and memory addresses, which differ between runs.
"""

import onnx


def canonical(model: onnx.ModelProto) -> onnx.ModelProto:
    """In place: every value is named by the order of its first use."""
    _rename(model.graph, {"": ""})  # an empty name is an input that is left out
    model.opset_import.sort(key=lambda opset: opset.domain)
    return model


def _rename(graph: onnx.GraphProto, names: dict[str, str]) -> None:
    def renamed(name: str) -> str:
        return names.setdefault(name, f"v{len(names)}")

    graph.name, graph.doc_string = "network", ""
    _order(graph)
    for value in graph.input:
        value.name = renamed(value.name)
    for node in graph.node:
        node.name = ""
        node.input[:], node.output[:] = map(renamed, node.input), map(renamed, node.output)
        for attribute in node.attribute:
            if attribute.HasField("g"):  # a loop's body, which also reads the values around it
                _rename(attribute.g, names)
            if attribute.HasField("t"):
                attribute.t.name = ""
    for value in (*graph.output, *graph.initializer):
        value.name = renamed(value.name)
    graph.initializer.sort(key=lambda tensor: tensor.name)
    del graph.value_info[:]
    for value in (*graph.input, *graph.output):
        for size in value.type.tensor_type.shape.dim:
            size.ClearField("dim_param")


def _order(graph: onnx.GraphProto) -> None:
    """Depth first from the outputs, which depends on nothing but how the nodes are joined."""
    makers = {name: node for node in graph.node for name in node.output if name}
    places: dict[str, int] = {}

    def visit(name: str) -> None:
        if (node := makers.get(name)) and (key := _key(node)) not in places:
            for needed in _needs(node):
                visit(needed)
            places[key] = len(places)

    for name in [*(value.name for value in graph.output), *makers]:
        visit(name)
    graph.node.sort(key=lambda node: places[_key(node)])


def _key(node: onnx.NodeProto) -> str:
    return max(node.output)


def _needs(node: onnx.NodeProto) -> list[str]:
    node.attribute.sort(key=lambda attribute: attribute.name)
    bodies = [attribute.g for attribute in node.attribute if attribute.HasField("g")]
    for body in bodies:
        _order(body)
    return [*node.input, *(name for body in bodies for each in body.node for name in _needs(each))]
