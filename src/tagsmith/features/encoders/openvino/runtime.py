"""OpenVINO with its telemetry disabled. All other modules must import OpenVINO from here."""

import sys

# Importing openvino sends an event to Google Analytics, unless importing openvino_telemetry fails.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402
from openvino import opset13 as ops  # noqa: E402

__all__ = ["ops", "ov"]
