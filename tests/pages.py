"""Pictures of text, for the tests of copies and duplicates."""

from random import Random

from PIL import Image, ImageDraw, ImageFont

_WORDS = ["invoice", "total", "the", "amount", "paid", "due", "account", "of", "and", "report"]


def screenshot(seed, amount="1280", size=(960, 600)):
    """One program's window. The seed chooses its text, and one line ends in `amount`."""
    random = Random(seed)
    image = Image.new("RGB", size, "white")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, size[0], 40), "#2850a0")
    for line, top in enumerate(range(60, size[1] - 30, 22)):
        words = random.choices(_WORDS, k=random.randint(4, 14)) + [amount] * (line == 5)
        draw.text((40, top), " ".join(words), "#141414", ImageFont.load_default(13))
    return image
