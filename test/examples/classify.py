"""Writes JPEGs of every kind here, and prints what Python alone makes of each JPEG here."""

import hashlib
import json
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter


def make() -> None:
    bands = [
        Image.effect_mandelbrot((517, 333), (-2, -1, 1, 1), 60),
        Image.linear_gradient("L").resize((517, 333)),
        Image.fromarray(np.random.default_rng(0).integers(0, 256, (333, 517), dtype="uint8")),
    ]
    picture = Image.merge("RGB", bands).filter(ImageFilter.SMOOTH)
    for subsampling in ("4:4:4", "4:2:2", "4:2:0"):
        picture.save(f"{subsampling.replace(':', '')}.jpg", subsampling=subsampling)
    picture.resize((300, 1100)).save("tall progressive.jpg", progressive=True)
    picture.convert("L").save("grey.jpg")
    Image.merge("CMYK", [*bands, picture.convert("L")]).save("cmyk.jpg")
    for orientation in (2, 6, 7):
        exif = Image.Exif()
        exif[0x0112] = orientation
        picture.save(f"orientation-{orientation}.jpg", exif=exif)


def classify() -> None:
    from transformers import AutoModelForImageClassification
    from transformers.image_utils import load_image
    from transformers.models.auto.image_processing_auto import AutoImageProcessor

    name = "microsoft/resnet-50"
    processor = AutoImageProcessor.from_pretrained(name, backend="pil")
    model = AutoModelForImageClassification.from_pretrained(name).requires_grad_(False)
    results = {}
    for path in Path().glob("*.jpg"):
        picture = load_image(path.name)
        scores = model(**processor(picture, return_tensors="pt")).logits[0].softmax(0)
        results[path.name] = {
            "digest": hashlib.sha256(picture.tobytes()).hexdigest(),
            "scores": scores.tolist(),
            "label": model.config.id2label[int(scores.argmax())],
        }
    print(json.dumps(results))


{"make": make, "classify": classify}[sys.argv[1]]()
