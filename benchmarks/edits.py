"""Edits for the benchmarks of copies and duplicates. Each takes a picture and a Random."""

import io

from PIL import Image, ImageDraw, ImageEnhance, ImageFont, ImageOps

WORDS = "summer holiday with the family best day ever greetings from far away 2019 wish".split()  # noqa: SIM905


def jpeg(image, quality=85):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality)
    return file.getvalue()


def scaled(image, factor, resample=Image.Resampling.LANCZOS):
    return image.resize([max(round(side * factor), 1) for side in image.size], resample)


def plain_color(random):
    return random.choice([(0, 0, 0), (255, 255, 255), tuple(random.randbytes(3))])


def bordered(image, random):
    """An even border of up to 15% a side, or bars that make the picture square."""
    if random.random() < 0.2:
        return ImageOps.pad(image, [max(image.size)] * 2, color=plain_color(random))
    width = round(max(image.size) * random.uniform(0.02, 0.15))
    return ImageOps.expand(image, width, plain_color(random))


def captioned(image, random):
    """Words on a strip under the picture, on a solid or see-through bar over it, or bare."""
    width, height = image.size
    strip = round(height * random.uniform(0.08, 0.2))
    paper = plain_color(random)
    ink = "black" if sum(paper) > 380 else "white"
    style = random.choice(["under", "bar", "veil", "bare"])
    top = height if style == "under" else random.choice([0, height - strip, height * 3 // 4])
    image = image.crop((0, 0, width, max(height, top + strip)))
    draw = ImageDraw.Draw(image, "RGBA")
    if style != "bare":
        draw.rectangle((0, top, width, top + strip), (*paper, 140 if style == "veil" else 255))
    draw.text(
        (width / 2, top + strip / 2),
        " ".join(random.sample(WORDS, random.randint(2, 4))),
        ink,
        ImageFont.load_default(strip * 0.65),
        anchor="mm",
        stroke_width=random.choice([0, 2]) if style == "bare" else 0,
        stroke_fill=paper,
    )
    return image


def part(image, random, width, height):
    left, top = random.randint(0, image.width - width), random.randint(0, image.height - height)
    return image.crop((left, top, left + width, top + height))


def cropped(image, random, area):
    """A part from anywhere, in the picture's own shape or another."""
    across = area ** random.choice([0.5, random.random()])
    return part(image, random, round(image.width * across), round(image.height * area / across))


def reshaped(image, random, shape):
    """The largest part of a shape (width over height), from anywhere."""
    width = min(image.width, int(image.height * shape))
    return part(image, random, width, min(image.height, round(width / shape)))


def brightened(image, random):
    """By a factor, by a curve or by a constant, as different programs do it."""
    amount = random.uniform(0.1, 0.4)
    curve = random.choice(
        [
            lambda level: level * (1 + amount),
            lambda level: 255 * (level / 255) ** (1 / (1 + amount)),
            lambda level: level + 80 * amount,
        ]
    )
    return image.point(lambda level: min(round(curve(level)), 255))


def forwarded(image, random):
    """Reduced and compressed, as by a messenger."""
    smaller = scaled(image, min(1600 / max(image.size), random.uniform(0.6, 0.85)))
    return Image.open(io.BytesIO(jpeg(smaller, random.randint(55, 80))))


# Each gives the bytes of a file.
EDITS = {
    "half size, quality 30": lambda image, _: jpeg(scaled(image, 0.5), 30),
    "mirrored": lambda image, _: jpeg(ImageOps.mirror(image)),
    "turned": lambda image, random: jpeg(image.rotate(random.choice([90, 270]), expand=True)),
    "brightened": lambda image, _: jpeg(ImageEnhance.Brightness(image).enhance(1.25)),
    "grayscale": lambda image, _: jpeg(image.convert("L")),
    "border": lambda image, random: jpeg(bordered(image, random)),
    "caption": lambda image, random: jpeg(captioned(image, random)),
    "cropped to 80%": lambda image, random: jpeg(cropped(image, random, 0.8)),
    "cropped to 50%": lambda image, random: jpeg(cropped(image, random, 0.5)),
    "cropped to 25%": lambda image, random: jpeg(cropped(image, random, 0.25)),
    "3:1 banner": lambda image, random: jpeg(reshaped(image, random, 3)),
    "9:16 story": lambda image, random: jpeg(reshaped(image, random, 9 / 16)),
    "cropped to 64%, brightened": lambda image, random: jpeg(
        brightened(cropped(image, random, 0.64), random)
    ),
}
