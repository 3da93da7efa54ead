"""What a phone, a scanner and the web do to a picture."""

import cv2
import numpy as np

from wuti.document.arrays import Pixels
from wuti.io.pixels import to_grey
from wuti.io.scaling import resize, resize_to
from wuti.training.synthesis.chance import Rng, chance, log_uniform, noise


def degrade(rng: Rng, picture: Pixels) -> Pixels:
    """Uneven light, a colour cast, blur, noise and JPEG blocks, each now and then."""
    height, width = picture.shape[:2]
    if chance(rng, 0.35):
        light = cv2.convertScaleAbs(noise(rng, picture.shape, rng.uniform(60, 250)), alpha=rng.uniform(8, 45))
        picture = cv2.multiply(picture, cv2.merge([255 - light] * 3), scale=1 / 255)
    if chance(rng, 0.6):
        contrast = log_uniform(rng, 0.35, 1.15)
        levels = (np.arange(256)[:, None] / 255) ** log_uniform(rng, 0.7, 1.4) * 255 * contrast
        curves = levels * rng.normal(1, 0.05, 3) + rng.uniform(0, 1) * 255 * (1 - contrast)
        picture = cv2.LUT(picture, np.clip(curves, 0, 255).astype(np.uint8)[None])
    if chance(rng, 0.07):
        picture = cv2.cvtColor(to_grey(picture), cv2.COLOR_GRAY2RGB)
    if chance(rng, 0.04):
        picture = 255 - picture
    if chance(rng, 0.25):
        picture = resize_to(resize(picture, rng.uniform(0.55, 0.9)), width, height)
    if chance(rng, 0.15):
        grain = rng.integers(0, rng.integers(4, 24), (height, width), np.uint8)
        picture = cv2.add(picture, cv2.merge([grain] * 3))
    if chance(rng, 0.15):
        encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 85))])[1]
        picture = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return picture
