"""SigLIP 2 on ONNX Runtime: fetching its weights, converting them once, and running them."""
