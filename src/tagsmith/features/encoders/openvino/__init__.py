"""The OpenVINO backend of the SigLIP 2 encoder."""
