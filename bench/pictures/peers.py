"""How Python programs prepare a picture. `bench/suites/pictures.mjs` runs it."""

from typing import Any

import numpy as np
from PIL import Image


class Model:
    """Where the resized picture goes among the planes, and how its bytes are normalised."""

    def __init__(self, facts: dict[str, Any], planes: np.ndarray) -> None:
        self.resized = tuple(facts["resized"])
        self.kept = tuple(slice(*bounds) for bounds in facts["kept"])
        self.scale, self.bias = (
            np.array(facts[name], "float32").reshape(3, 1, 1) for name in ("scale", "bias")
        )
        self.padding = facts["background"] * self.scale + self.bias
        top, bottom = facts["rows"]
        self.planes, self.inner = planes, planes[:, top:bottom]
        self.margins = planes[:, :top], planes[:, bottom:]

    def pad(self) -> np.ndarray:
        for margin in self.margins:
            margin[...] = self.padding
        return self.planes

    def with_pillow(self, image: Image.Image) -> np.ndarray:
        pixels = np.asarray(image.resize(self.resized[::-1], Image.Resampling.BILINEAR))
        np.copyto(self.inner, pixels[self.kept].transpose(2, 0, 1))
        self.inner *= self.scale
        self.inner += self.bias
        return self.pad()

    def with_pytorch(self, torch: Any, batch: Any) -> np.ndarray:
        """`batch` is bytes with their channels last, for which PyTorch has its fastest kernel."""
        resize = torch.nn.functional.interpolate
        pixels = resize(batch, self.resized, mode="bilinear", antialias=True)[0]
        inner, scale, bias = map(torch.from_numpy, (self.inner, self.scale, self.bias))
        rows, columns = self.kept
        torch.addcmul(bias, inner.copy_(pixels[:, rows, columns]), scale, out=inner)
        return self.pad()
