"""Made-up screenshots that show a photo. Each function takes the photo and a Random."""

import io
from functools import cache

from PIL import Image, ImageDraw, ImageFont, ImageOps

from benchmarks.edits import WORDS, jpeg, scaled

# The ground, the panels or bubbles on it, the accent and the ink.
THEMES = [
    ("#ffffff", "#f0f2f5", "#1877f2", "#111111"),
    ("#ece5dd", "#ffffff", "#dcf8c6", "#222222"),
    ("#f6f6f6", "#ffffff", "#b02030", "#333333"),
    ("#121b22", "#1f2c34", "#005c4b", "#e9edef"),
    ("#000000", "#262626", "#3797f0", "#f5f5f5"),
]
font = cache(ImageFont.load_default)


def write(draw, random, box, size, ink):
    """Fill a box with lines of words."""
    left, top, right, bottom = box
    for line in range(top, bottom - size, round(size * 1.45)):
        words = " ".join(random.choices(WORDS, k=40))
        draw.text((left, line), words[: int((right - left) / size * 1.8)], ink, font(size))


def paste(screen, photo, corner, radius=0):
    mask = Image.new("L", photo.size)
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, *photo.size), radius, 255)
    screen.paste(photo, corner, mask)


def chat(photo, random):
    """Bubbles on a plain or patterned wallpaper. One holds the photo, with the time on it."""
    ground, panel, accent, ink = random.choice(THEMES)
    width, height = random.choice([(1080, 2340), (750, 1334), (1170, 2532)])
    screen, size = Image.new("RGB", (width, height), ground), width // 26
    draw = ImageDraw.Draw(screen, "RGBA")
    for _ in range(random.choice([0, 0, 300])):
        draw.circle((random.randrange(width), random.randrange(height)), size, None, "#80808030", 3)
    photo = ImageOps.contain(photo, (round(width * random.uniform(0.5, 0.78)), height // 2))
    top, place = 5 * size, random.randrange(3)
    for message in range(20):
        wide, high = random.randint(width // 3, width * 2 // 3), size * random.choice([2, 4])
        if message == place:
            wide, high = photo.width + size // 2, photo.height + size // 2
        left, color = random.choice([(size, panel), (width - size - wide, accent)])
        draw.rounded_rectangle((left, top, left + wide, top + high), size // 2, color)
        if message == place:
            paste(screen, photo, (left + size // 4, top + size // 4), size // 2)
            draw.text((left + wide - size, top + high - size), "12:41", "white", font(24), "rm")
        else:
            write(draw, random, (left + size, top + size // 3, left + wide, top + high), size, ink)
        top += high + size // 2
    draw.rectangle((0, 0, width, 4 * size), accent)
    draw.rectangle((0, height - 3 * size, width, height), panel)
    write(draw, random, (3 * size, 2 * size, width // 2, 4 * size), size, ink)
    return screen


def feed(photo, random):
    """A post from edge to edge of a phone, perhaps cut square."""
    ground, _, accent, ink = random.choice(THEMES)
    screen = Image.new("RGB", (1080, 2340), ground)
    draw = ImageDraw.Draw(screen)
    photo = random.choice([ImageOps.contain, ImageOps.fit])(photo, (1080, 1080))
    top = random.randint(300, 700)
    write(draw, random, (40, 30, 1040, top - 120), 38, ink)
    draw.circle((80, top - 60), 44, accent)
    paste(screen, photo, ((1080 - photo.width) // 2, top))
    write(draw, random, (40, top + photo.height + 30, 1040, 2200), 38, ink)
    return screen


def article(photo, random):
    """A web page on a computer, with a column of other, small pictures."""
    ground, panel, accent, ink = random.choice(THEMES)
    width, height = random.choice([(1920, 1080), (1440, 900), (1280, 800)])
    screen = Image.new("RGB", (width, height), ground)
    draw = ImageDraw.Draw(screen)
    draw.rectangle((0, 0, width, 70), accent)
    column, left, top = width * 3 // 4, random.randint(40, width // 5), random.randint(150, 280)
    draw.rectangle((column, 70, width, height), panel)
    for row in range(100, height, 190):
        noise = Image.frombytes("RGB", (8, 6), random.randbytes(144))
        paste(screen, noise.resize((160, 120)), (column + 20, row))
        write(draw, random, (column + 20, row + 126, width, row + 180), 14, ink)
    photo = ImageOps.contain(photo, (round(width * random.uniform(0.22, 0.5)), height - top - 60))
    right, bottom = left + photo.width, top + photo.height
    write(draw, random, (left, 90, column, top - 10), 30, ink)
    paste(screen, photo, (left, top))
    write(draw, random, (right + 20, top, column, bottom), 16, ink)
    write(draw, random, (left, bottom + 14, column, height), 16, ink)
    return screen


def screenshot(photo, random):
    """The bytes of one of them: a PNG, or a JPEG that has been sent on."""
    screen = random.choice([chat, chat, feed, article, article])(photo, random)
    if random.random() < 0.5:
        return jpeg(scaled(screen, random.choice([1, 0.6])), 80)
    file = io.BytesIO()
    screen.save(file, "PNG", compress_level=1)
    return file.getvalue()
