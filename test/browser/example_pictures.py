"""Picture files for the browser example, and the planes that Pillow and NumPy make of them."""

import io
import struct

import numpy as np
from PIL import Image, ImageOps, PngImagePlugin

IMAGENET = ([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])


def saved(kind, mode="RGB", orientation=1, gamma=None, profile=None, **options):
    """A file of 150 by 101 pixels. With alpha, a part of it is wholly transparent."""
    noise = np.random.default_rng(0).integers(0, 256, (101, 150, 4), dtype="uint8")
    noise[:30, :, 3] = 0
    if orientation != 1:
        options["exif"] = Image.Exif()
        options["exif"][0x0112] = orientation
    if gamma:
        options["pnginfo"] = PngImagePlugin.PngInfo()
        options["pnginfo"].add(b"gAMA", struct.pack(">I", round(gamma * 100_000)))
    if profile:
        options["icc_profile"] = bytes.fromhex(profile)
    file = io.BytesIO()
    Image.fromarray(noise).convert(mode).save(file, kind, **options)
    return file.getvalue().hex()


def upright(file):
    return ImageOps.exif_transpose(Image.open(io.BytesIO(bytes.fromhex(file)))).convert("RGB")


def resnet(image):
    short = min(image.size)
    image = image.resize([int(256 * side / short) for side in image.size], Image.BICUBIC)
    left, top = ((side - 224) // 2 for side in image.size)
    return image.crop((left, top, left + 224, top + 224))


MODELS = {
    "resnet": (resnet, IMAGENET),
    "vit": (lambda image: image.resize((224, 224), Image.BILINEAR), (0.5, 0.5)),
    "letterbox": (
        lambda image: ImageOps.pad(image, (640, 640), Image.BILINEAR, (114,) * 3),
        (0, 1),
    ),
    "same": (lambda image: image, IMAGENET),
}


def planes(file, model="same", box=None, mirror=False, upend=False):
    """The model's bytes as CHW, before they are normalised."""
    image = upright(file).crop(box and tuple(box))
    image = ImageOps.mirror(image) if mirror else image
    image = ImageOps.flip(image) if upend else image
    return np.asarray(MODELS[model][0](image)).transpose(2, 0, 1)


def planes_as_hex(file, **settings):
    return planes(file, **settings).tobytes().hex()


def error_of(path, file, model="same", **settings):
    """The largest difference between a downloaded .npy and the model's input."""
    mean, std = (np.reshape(each, (-1, 1, 1)) for each in MODELS[model][1])
    wanted = (planes(file, model, **settings) / 255 - mean) / std
    found = np.load(path)
    assert (found.dtype, found.shape) == ("float32", wanted.shape), (found.dtype, found.shape)
    return float(abs(found - wanted).max())
