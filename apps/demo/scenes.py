"""A sky to draw a landscape under, in the manner of a travel poster.

Positions are in units of the picture's height, from its top left corner.
"""

import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random

import numpy as np
from PIL import Image, ImageColor, ImageDraw

HEIGHT = 600
OVERSAMPLING = 2
SHAPES = [1.5, 1.0, 1.78, 1.33]


@dataclass(frozen=True)
class Light:
    sky: list[str]  # from the top to the horizon
    orb: str
    haze: str
    shade: str
    dimness: float  # how far near things sink into the shade


LIGHTS = {
    "day": Light(["#3f97e0", "#8fcdf2", "#e3f4f7"], "#fffbe0", "#e3f4f7", "#16324a", 0.05),
    "sunset": Light(["#4b3a86", "#ec6a6a", "#ffd08a"], "#fff1b8", "#ff8f86", "#4a1650", 0.5),
    "night": Light(["#0b1440", "#1d3578", "#4d74c0"], "#f2f3e4", "#3f62ad", "#0a1650", 0.66),
}
LIGHT_TAGS = {
    "day": ["blue sky", "clouds"],
    "sunset": ["sunset", "evening"],
    "night": ["night", "moon", "stars"],
}


class Scene:
    def __init__(self, light: str, seed: int) -> None:
        self.random = Random(seed)
        self.between = self.random.uniform
        self.light, self.is_night = LIGHTS[light], light == "night"
        self.width, self.scale = self.random.choice(SHAPES), HEIGHT * OVERSAMPLING
        stops = np.array([[ImageColor.getrgb(each)] for each in self.light.sky], np.uint8)
        self.picture = Image.fromarray(stops[[0, 1, 2, 2]]).resize(
            (round(HEIGHT * self.width) * OVERSAMPLING, self.scale), Image.Resampling.BILINEAR
        )
        self.pen = ImageDraw.Draw(self.picture, "RGBA")
        self.orb_x = self.anywhere()
        self._sky(light)

    def jpeg(self) -> bytes:
        file = io.BytesIO()
        self.picture.reduce(OVERSAMPLING).save(file, "JPEG", quality=90)
        return file.getvalue()

    def anywhere(self) -> float:
        return self.between(0.15, 0.85) * self.width

    def lit(self, colour: str, distance: float = 0) -> str:
        """Return a colour as it looks in this light, through so much haze."""
        colours = colour, self.light.shade, self.light.haze
        own, shade, haze = np.array(list(map(ImageColor.getrgb, colours)))
        own = own + (shade - own) * self.light.dimness
        return "#" + bytes((own + (haze - own) * distance).astype(np.uint8)).hex()

    def shape(self, colour: str, points: Iterable[tuple[float, float]]) -> None:
        self.pen.polygon([(x * self.scale, y * self.scale) for x, y in points], colour)

    def oval(self, colour: str, x: float, y: float, across: float, down: float = 0) -> None:
        box = (x - across, y - (down or across), x + across, y + (down or across))
        self.pen.ellipse([edge * self.scale for edge in box], colour)

    def bar(self, colour: str, x: float, y: float, across: float, down: float) -> None:
        box = (x, y, x + across, y + down)
        self.pen.rectangle([edge * self.scale for edge in box], colour)

    def hill(self, colour: str, level: float, swell: float) -> Callable[[float], float]:
        """Fill the picture below a rolling line, and return the line."""
        pace, phase = self.between(2.5, 5), self.between(0, 7)

        def top(x: float) -> float:
            return level + swell * (np.sin(pace * x + phase) + 0.3 * np.sin(2.3 * pace * x))

        line = [(x, top(x)) for x in np.linspace(0, self.width, 90)]
        self.shape(colour, [(0, 1), *line, (self.width, 1)])
        return top

    def water(self, level: float) -> None:
        for band, top in enumerate(np.linspace(level, 1, 6)[:-1]):
            self.hill(self.lit("#0e7fb0", 0.42 - 0.09 * band), top, 0.002 * band)
        for y in np.arange(level + 0.01, 1, 0.016):
            length = self.between(0.01, 0.05) + 0.15 * (y - level)
            x = self.orb_x + self.between(-0.03, 0.03)
            self.oval(self.light.orb + "70", x, y, length, 0.003)

    def _sky(self, light: str) -> None:
        for _ in range(140 * self.is_night):
            x, y = self.between(0, self.width), self.between(0, 0.6)
            self.oval("#ffffffc0", x, y, self.between(0.0008, 0.003))
        y, radius = (0.45, 0.1) if light == "sunset" else (self.between(0.12, 0.25), 0.055)
        for halo in (2.6, 2, 1.45):
            self.oval(self.light.orb + "18", self.orb_x, y, radius * halo)
        self.oval(self.light.orb, self.orb_x, y, radius)
        for _ in range(3 * (light == "day")):
            x, y = self.between(0, self.width), self.between(0.1, 0.35)
            size = self.between(0.03, 0.05)
            self.oval("#ffffff", x, y, 3 * size, 0.55 * size)
            self.oval("#ffffff", x - size, y - 0.45 * size, 0.85 * size)
            self.oval("#ffffff", x + 0.4 * size, y - 0.7 * size, 1.15 * size)
