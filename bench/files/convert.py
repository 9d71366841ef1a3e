"""The usual way from a checkpoint to bfloat16 safetensors: python convert.py IN OUT"""

import sys

import torch
from safetensors.torch import save_file

tensors = torch.load(sys.argv[1], map_location="cpu", weights_only=True)
cast = {name: t.bfloat16() if t.is_floating_point() else t for name, t in tensors.items()}
save_file(cast, sys.argv[2], metadata={"format": "pt"})
