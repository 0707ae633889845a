"""The networks, their weights, and the ONNX and torch back ends that run them."""
