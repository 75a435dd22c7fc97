"""Bringing HDR and wide-gamut pixels to sRGB, for files that name their colours by ITU-T H.273."""

from typing import NamedTuple

import numpy as np
from PIL import Image

PQ, HLG = 16, 18
# The brightness of paper white in HDR, in cd/m² (ITU-R BT.2408), and the display that HLG assumes.
REFERENCE_WHITE, HLG_PEAK = 203, 1000
# Light above this share of white is compressed, to leave room for highlights.
KNEE = 0.5
# From linear BT.2020, and from linear Display P3, to linear sRGB.
TO_SRGB = {
    9: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],
    12: [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]],
}
BT2020_LUMINANCE = np.array([0.2627, 0.6780, 0.0593], np.float32)


class Colours(NamedTuple):
    primaries: int = 1
    transfer: int = 13

    @property
    def is_hdr(self) -> bool:
        return self.transfer in (PQ, HLG)

    @property
    def is_srgb(self) -> bool:
        return not self.is_hdr and self.primaries not in TO_SRGB


def to_srgb(image: Image.Image, colours: Colours) -> Image.Image:
    light = _light_of(np.arange(256) / 255, colours.transfer).astype(np.float32)
    light = light[np.asarray(image.convert("RGB"))]
    if colours.transfer == HLG:
        light *= (light @ BT2020_LUMINANCE)[..., None] ** 0.2 * (HLG_PEAK / REFERENCE_WHITE)
    if colours.primaries in TO_SRGB:
        light = (light @ np.array(TO_SRGB[colours.primaries], np.float32).T).clip(0)
    if colours.is_hdr:
        # One factor for the three channels keeps the hue.
        peak = light.max(axis=2, keepdims=True).clip(KNEE)
        light *= (KNEE + (1 - KNEE) * np.tanh((peak - KNEE) / (1 - KNEE))) / peak
    levels = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return Image.fromarray(np.rint(255 * levels.clip(0, 1)).astype(np.uint8))


def _light_of(signal: np.ndarray, transfer: int) -> np.ndarray:
    """Undo a transfer function of BT.2100, or else that of sRGB."""
    if transfer == PQ:
        root = signal ** (32 / 2523)
        share = ((root - 107 / 128).clip(0) / (2413 / 128 - 2392 / 128 * root)) ** (8192 / 1305)
        return share * 10_000 / REFERENCE_WHITE
    if transfer == HLG:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.where(signal <= 0.5, signal**2 / 3, bright)
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
