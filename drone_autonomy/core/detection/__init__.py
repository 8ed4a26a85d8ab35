"""Pictures to detections: the model bundle, ONNX Runtime and score calibration."""
