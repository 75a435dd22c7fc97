"""The demo's landscapes. Each function draws one, and returns the tags of what it drew."""

from itertools import pairwise

import numpy as np

from apps.demo.scenes import Scene


def mountains(scene: Scene) -> list[str]:
    for distance, count in ((0.5, 4), (0.15, 2)):
        for _ in range(count):
            x, y = scene.between(0, scene.width), scene.between(0.25, 0.4)
            for colour, share in (("#51607f", 0.6), ("#ffffff", 0.15)):
                foot = [
                    (x + share * (step / 3 - 1), y + share * (1 - 0.25 * (step % 2)))
                    for step in range(7)
                ]
                scene.shape(scene.lit(colour, distance), [(x, y), *foot])
            shadow = [(x, y), (x + 0.6, y + 0.6), (x + 0.12, y + 0.6), (x - 0.02, y + 0.2)]
            scene.shape("#10183a38", shadow)
    scene.hill(scene.lit("#3f7d5a", 0.2), 0.76, 0.02)
    scene.water(0.8)
    return ["mountains", "snow", "lake", "hiking", "water"]


def forest(scene: Scene) -> list[str]:
    for row in range(4):
        colour = scene.lit("#14543c", 0.66 - 0.22 * row)
        ground = scene.hill(colour, 0.62 + 0.11 * row, 0.025)
        for _ in range(round(scene.width * (22 - 6 * row))):
            x, size = scene.between(0, scene.width), scene.between(0.1, 0.15) * (1 + 0.5 * row**1.5)
            for tier in range(4):
                top, half = ground(x) - size * (1 - 0.2 * tier), size * (0.11 + 0.05 * tier)
                base = top + 0.43 * size
                scene.shape(colour, [(x, top), (x - half, base), (x + half, base)])
    return ["forest", "pines", "mist", "hiking"]


def sailing(scene: Scene) -> list[str]:
    scene.water(0.56)
    for y, size in ((0.62, 0.1), (scene.between(0.76, 0.86), scene.between(0.35, 0.5))):
        x = scene.anywhere()
        for colour, corners in (
            ("#ffffff", [(0, -1), (0, -0.05), (-0.45, -0.05)]),
            (
                scene.random.choice(["#ffd166", "#ef5b4c"]),
                [(0.03, -0.9), (0.03, -0.05), (0.38, -0.05)],
            ),
            ("#7a2e2a", [(-0.5, 0), (0.5, 0), (0.33, 0.13), (-0.4, 0.13)]),
        ):
            scene.shape(scene.lit(colour), [(x + size * a, y + size * b) for a, b in corners])
    return ["sailing boat", "sea", "waves", "water"]


def beach(scene: Scene) -> list[str]:
    scene.water(0.55)
    scene.hill(scene.lit("#ffffff", 0.2), 0.8, 0.015)
    scene.hill(scene.lit("#f3d9a0"), 0.83, 0.02)
    for _ in range(2):
        foot, lean, top = scene.anywhere(), scene.between(-0.15, 0.15), scene.between(0.25, 0.45)
        for up in np.linspace(0, 1, 70):
            centre = foot + lean * up**2, 0.93 + (top - 0.93) * up
            scene.oval(scene.lit("#6d4a2f"), *centre, 0.018 - 0.008 * up)
        for angle in np.linspace(-0.2, np.pi + 0.2, 8):
            for out in np.linspace(0, 1, 40):
                x, y = 0.22 * out * np.cos(angle), 0.12 * out**2 - 0.2 * out * np.sin(angle)
                thickness = 0.002 + 0.014 * np.sin(np.pi * out)
                scene.oval(scene.lit("#1c7a4a"), foot + lean + x, top + y, thickness)
    return ["beach", "palm trees", "sea", "sand", "water"]


def desert(scene: Scene) -> list[str]:
    for row, colour in enumerate(["#f0b46c", "#e39a4f", "#eeb061", "#d27d3a"]):
        scene.hill(scene.lit(colour, 0.45 - 0.15 * row), 0.57 + 0.1 * row, 0.035)
    for foot, size in ((0.78, 0.14), (0.97, scene.between(0.35, 0.5))):
        x = scene.anywhere()
        for limb in (
            [(0, 0), (0, 1)],
            [(0, 0.35), (-0.25, 0.4), (-0.25, 0.7)],
            [(0, 0.5), (0.25, 0.55), (0.25, 0.82)],
        ):
            for start, end in pairwise(limb):
                for a, b in np.linspace(start, end, 30):
                    scene.oval(scene.lit("#2f7048"), x + size * a, foot - size * b, 0.06 * size)
    return ["desert", "cactus", "dunes", "sand"]


def city(scene: Scene) -> list[str]:
    window = "#cfe8f7" if scene.light.dimness < 0.5 else "#ffd77a"
    for distance in (0.55, 0.1):
        left = -0.02
        while left < scene.width:
            wide, top = 0.024 * scene.random.randint(3, 6), scene.between(0.22, 0.66)
            colour = scene.random.choice(["#44546f", "#5d6b88", "#39465e"])
            scene.bar(scene.lit(colour, distance), left, top, wide, 1 - top)
            for x in np.arange(left + 0.01, left + wide - 0.015, 0.022):
                for y in np.arange(top + 0.02, 0.8, 0.032):
                    if distance < 0.5 and scene.between(0, 1) < 0.6:
                        scene.bar(window, x, y, 0.01, 0.015)
            left += wide + scene.between(0.005, 0.05)
    scene.water(0.82)
    return ["city", "skyline", "skyscrapers", "river", "water"]


def ballooning(scene: Scene) -> list[str]:
    for row, colour in enumerate(["#5d9e58", "#c9c455", "#74b04c", "#3f8a45"]):
        scene.hill(scene.lit(colour, 0.5 - 0.16 * row), 0.66 + 0.085 * row, 0.03)
    for size in (0.04, 0.07, scene.between(0.13, 0.18)):
        x, y = scene.anywhere(), scene.between(0.22, 0.42)
        colours = scene.random.sample(["#ef5b4c", "#ffd166", "#ffffff", "#2a9d8f", "#8f5bd0"], 2)
        for stripe, half in enumerate([size, 0.68 * size, 0.26 * size]):
            colour = scene.lit(colours[stripe % 2])
            scene.oval(colour, x, y, half, size)
            neck = [(0.8, 0.6), (0.18, 1.38), (-0.18, 1.38), (-0.8, 0.6)]
            scene.shape(colour, [(x + half * a, y + size * b) for a, b in neck])
        scene.bar(scene.lit("#6d4a2f"), x - 0.12 * size, y + 1.48 * size, 0.24 * size, 0.2 * size)
    return ["hot-air balloon", "fields", "hills"]


PLACES = [mountains, forest, sailing, beach, desert, city, ballooning]
