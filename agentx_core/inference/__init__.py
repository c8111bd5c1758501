"""Local ONNX models: embedders and the reranker."""
