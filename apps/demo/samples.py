"""Freely licensed photos that scikit-image installs."""

from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path


@dataclass(frozen=True)
class Sample:
    file: str
    title: str
    tags: str  # model-labelled
    credit: str

    def read(self) -> bytes:
        path = distribution("scikit-image").locate_file(f"skimage/data/{self.file}")
        return Path(str(path)).read_bytes()


SAMPLES = [
    Sample("brick.png", "Brick wall", "brick;wall;texture;pattern;monochrome", "CC0Textures, CC0"),
    Sample("gravel.png", "Gravel", "gravel;stones;ground;texture;monochrome", "CC0Textures, CC0"),
    Sample("grass.png", "Lawn", "grass;ground;pattern;monochrome", "linolafett, CC0"),
    Sample("coins.png", "Coins from Pompeii", "coins;antique;still life;monochrome", "Brooklyn Museum, no known restrictions"),
    Sample("clock_motion.png", "Blurred clock", "clock;indoors;wall;motion blur", "Stéfan van der Walt, public domain"),
    Sample("horse.png", "Silhouette of a horse", "horse;animal;silhouette", "Andreas Preuss, CC0"),
    Sample("cell.png", "A cell in saline", "cell;microscopy;biology", "Paul Müller, Mirjam Schürmann, Salvatore Girardo, Gheorghe Cojoc and Jochen Guck, CC0"),
    Sample("microaneurysms.png", "Microaneurysms", "retina;eye;lesion", "Andreas Maier, CC0"),
    Sample("ihc.png", "Stained glands", "tissue;microscopy;medicine;biology", "Center for Microscopy and Molecular Imaging, no known restrictions"),
    Sample("retina.jpg", "A healthy left eye", "retina;eye;medicine;biology", "Mikael Häggström, CC0"),
    Sample("camera.png", "Cameraman", "photographer;person;tripod;grass;monochrome", "Lav Varshney, CC0"),
    Sample("hubble_deep_field.jpg", "Hubble eXtreme Deep Field", "galaxies;space;stars;NASA", "NASA, public domain"),
    Sample("coffee.png", "Espresso", "coffee;cup;still life;indoors", "Rachel Michetti, CC0"),
    Sample("astronaut.png", "Eileen Collins", "astronaut;person;NASA;spaceflight;space", "NASA, public domain"),
    Sample("chelsea.png", "Chelsea", "cat;animal;pet;indoors", "Stéfan van der Walt, CC0"),
    Sample("rocket.jpg", "Falcon 9 on the pad", "rocket;spaceflight;NASA;night", "SpaceX, public domain"),
]  # fmt: skip
