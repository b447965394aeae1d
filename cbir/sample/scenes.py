"""The kinds of landscape. Each paints its nth variation on a canvas."""

from collections.abc import Callable

import numpy as np

from cbir.sample.canvas import Canvas, mix


def _palette(number: int, *palettes: str) -> list[str]:
    return [f"#{color}" for color in palettes[number % len(palettes)].split()]


def _sailboat(canvas: Canvas, y: float, color: str) -> None:
    x, size = canvas.between(0.15, 0.85), canvas.between(0.09, 0.14)
    with canvas.shapes(color, y - size, y) as pen:
        pen.polygon(x, y, size, [(-0.42, -0.12), (0.45, -0.12), (0.3, 0), (-0.32, 0)])
        pen.polygon(x, y, size, [(0, -1), (0, -0.16), (-0.4, -0.16)])
        pen.polygon(x, y, size, [(0.04, -0.85), (0.04, -0.16), (0.36, -0.16)])


def _birds(canvas: Canvas, color: str) -> None:
    wings = [(-1, -0.3), (-0.4, -0.35), (0, 0), (0.4, -0.4), (1, -0.4), (0.4, -0.15), (0, 0.25)]
    flock = canvas.between(0.2, 0.8)
    with canvas.shapes(color, 0.1, 0.35) as pen:
        for across, y, size in canvas.between((-0.12, 0.14, 0.012), (0.12, 0.3, 0.022), (5, 3)):
            pen.polygon(flock + across, y, size, [*wings, (-0.4, -0.1)])


def sunset(canvas: Canvas, number: int) -> None:
    *sky, dark = _palette(
        number,
        "2b1b5a 9c3472 f2643f ffc45e 1d1233",
        "46286e d1486b ff8a47 ffd97a 2a1535",
        "7a1f3d e0452f ff9a2e ffe08a 301018",
    )
    shore, sun = canvas.between(0.56, 0.68), canvas.between(0.3, 0.7)
    canvas.wash(sky, 0, shore)
    canvas.clouds(mix(sky[0], sky[1], 0.5), shore, stretch=5)
    canvas.clouds(sky[2], shore, 0.6, stretch=6)
    canvas.glow(sun, shore - 0.08, 0.24, "#ffe9a8")
    canvas.disc(sun, shore - canvas.between(0.06, 0.13), canvas.between(0.04, 0.07), "#fffbe6")
    headlands = canvas.peaks(shore + 0.05, 0.04) - 0.3 * abs(canvas.x - sun)
    canvas.land(headlands, mix(dark, sky[1], 0.35), dark, shore)
    canvas.reflect(shore, mix(dark, "#d0301a", 0.6), 0.3)
    if number % 2:
        _sailboat(canvas, shore + 0.12, dark)
    else:
        _birds(canvas, dark)


def beach(canvas: Canvas, number: int) -> None:
    zenith, deep, shallow = _palette(number, "1f86dc 0a6fae 35d6cf", "3b9be6 0f86b8 5fe3d0")
    horizon = canvas.between(0.38, 0.5)
    canvas.wash([zenith, "#d5f1fb"], 0, horizon)
    canvas.clouds("#ffffff", horizon, 1, stretch=2)
    island = canvas.peaks(horizon - 0.09, 0.025) + 0.45 * abs(canvas.x - canvas.between(0, 1))
    canvas.land(island, "#2f7f6a", "#3d8f8c", horizon)
    canvas.wash([deep, shallow, "#e4f7dc"], horizon)
    with canvas.shapes(mix(shallow, "#ffffff", 0.55), horizon) as pen:
        for x, near in canvas.random.random((90, 2)):
            pen.disc(x, horizon + 0.01 + 0.3 * near**1.5, 0.0006 + 0.0015 * near, wide=16)
    surf = canvas.hills(0.84, 0.04) + canvas.between(-0.2, 0.2) * (canvas.x - 0.5)
    canvas.land(surf + canvas.peaks(-0.05, 0.012), "#a6efe2", "#d8f7e8")
    canvas.land(surf + canvas.peaks(-0.015, 0.01), "#ffffff")
    canvas.land(surf + 0.01, "#dfc08c", "#f8e7bf")
    _sailboat(canvas, horizon + 0.07, "#ffffff")


def lake(canvas: Canvas, number: int) -> None:
    zenith, haze, snow, rock, wood = _palette(
        number,
        "2d6fc4 d3e9f7 ffffff 4a6591 123a35",
        "4a5fa8 fbd0b8 fff0e8 585d92 1c2f42",
        "2b8ac6 e2f3f2 ffffff 46708c 17452f",
    )
    shore = canvas.between(0.64, 0.72)
    canvas.wash([zenith, haze], 0, shore - 0.1)
    canvas.wash([haze], shore - 0.1)
    canvas.clouds(snow, 0.5, stretch=3)
    summits = canvas.peaks(0.42, 0.08) - 0.2 * np.exp(-5 * abs(canvas.x - canvas.between(0.3, 0.7)))
    canvas.land(summits, snow, mix(snow, rock, 0.5), shore)
    snow_line = canvas.peaks(0, 0.03) + 0.2 * np.roll(canvas.peaks(0, 0.2)[::-1], 40) + 0.27
    canvas.land(np.maximum(summits, snow_line + 0.3 * summits), rock, haze, shore + 0.1)
    canvas.land(canvas.peaks(shore - 0.12, 0.06), mix(rock, wood, 0.4), mix(rock, haze, 0.4), shore)
    bank = canvas.hills(shore + 0.01, 0.01) - 0.3 * (canvas.x - 0.5) ** 2
    canvas.land(bank, wood, bottom=shore)
    canvas.pines(bank, 70, 0.12, wood)
    canvas.reflect(shore, mix(zenith, wood, 0.5), 0.3)


def forest(canvas: Canvas, number: int) -> None:
    sky, mist, dark = _palette(
        number, "a9d8c0 eef6d8 0b2e22", "8fc7bd e6f3e6 0a2a2c", "c4dc9a fbf6cf 16331a"
    )
    canvas.wash([sky, mist, mist])
    canvas.glow(canvas.between(0.2, 0.8), 0.16, 0.22, "#fffef0")
    for layer in range(5):
        near = (layer + 1) / 5
        color = mix(mix(mist, sky, min(1, 2 * near)), dark, near**1.3)
        ridge = canvas.hills(0.27 + 0.7 * near, 0.06)
        canvas.land(ridge, color, mix(color, mist, 0.7 * (1 - near)), ridge.max() + 0.27)
        canvas.pines(ridge, 80 - 16 * layer, 0.06 + 0.36 * near**3, color)
    _birds(canvas, mix(dark, sky, 0.3))


def autumn(canvas: Canvas, number: int) -> None:
    sky, haze, *leaves = _palette(
        number, "7fb3d5 fdebc8 b8321a e2661c f5a623", "e9b97a fff2d0 9e2b1c d9541e f2b632"
    )
    canvas.wash([sky, haze, haze])
    canvas.clouds("#fffaf0", 0.45, stretch=3)
    canvas.land(canvas.peaks(0.42, 0.08), mix(haze, "#7d6a8c", 0.5), haze)
    for near in (0.45, 0.7, 1):
        ground = canvas.hills(0.3 + 0.58 * near, 0.04)
        canvas.land(ground, mix(haze, "#d08a26", near), mix(haze, "#7a3512", near))
        size = 0.46 * near**2
        trees = [(x, canvas.on(ground, x) + 0.02) for x in canvas.random.random(int(5 / near**2))]
        band = ground.min() - 1.2 * size, ground.max() + 0.03
        with canvas.shapes(mix(haze, "#3d1f14", near), *band) as pen:
            for x, y in trees:
                pen.block(x, y - size / 2, size / 20, size / 2)
        for light, leaf in enumerate(leaves):
            with canvas.shapes(mix(haze, leaf, near), *band) as pen:
                for x, y in trees:
                    for across, down in canvas.between(-1, 1, (int(40 * near) + 10 * light, 2)):
                        across *= 0.2 * size * (1 - down**2 / 2) * canvas.height / canvas.width
                        down = 0.6 + 0.06 * light + 0.22 * down
                        pen.disc(x + across, y - size * down, size * (0.1 - 0.034 * light))


def meadow(canvas: Canvas, number: int) -> None:
    petals = _palette(number, "e5262c ff5a3c", "ffd21f fff3a0", "8a55d6 c49af2", "ffffff ffb3cf")
    canvas.wash(["#3f97e4", "#dff2fb"], 0, 0.6)
    canvas.clouds("#ffffff", 0.5, 1, stretch=2)
    canvas.land(canvas.peaks(0.46, 0.05), "#86aed0", "#dff2fb")
    far = canvas.hills(0.53, 0.04)
    canvas.pines(far, 14, 0.08, "#3c7a55")
    canvas.land(far, "#9ccb62", "#4f9a3c")
    field = canvas.hills(0.63, 0.03)
    canvas.land(field, "#7dba3a", "#1f5c22")
    for color in petals:
        with canvas.shapes(color, 0.58) as pen:
            for x, near in canvas.random.random((330, 2)):
                y = canvas.on(field, x) + 0.01 + 0.4 * near**2
                pen.disc(x, y, 0.002 + 0.011 * near**3, wide=1.3)


def dunes(canvas: Canvas, number: int) -> None:
    zenith, haze, lit, shade = _palette(
        number,
        "2c7bb8 fbe3bd f2a54e 9a4520",
        "e58f65 ffe9c2 ee9448 7d3022",
        "58a3c9 fff0d4 f5bd72 b0602c",
    )
    canvas.wash([zenith, haze, haze])
    sun = canvas.between(0.15, 0.85), canvas.between(0.15, 0.3)
    canvas.glow(*sun, 0.18, "#fff6dc")
    canvas.disc(*sun, 0.04, "#fffdf4")
    for near in (0.4, 0.6, 0.8, 1):
        crest = canvas.hills(0.2 + 0.62 * near, 0.07 * near)
        canvas.land(crest, mix(haze, shade, near), mix(haze, lit, near))
        face = np.maximum(crest - 0.003, crest + canvas.hills(0.02, 0.13 * near))
        canvas.land(face, mix(haze, lit, 0.85 * near), mix(lit, shade, 0.5 * near))


def moon(canvas: Canvas, number: int) -> None:
    zenith, low = _palette(number, "050a24 2a4c8f", "0b0828 53408f", "03122a 1f6390")
    canvas.wash([zenith, mix(zenith, low, 0.4), low], 0, 0.8)
    canvas.clouds(mix(low, "#c9b8ff", 0.4), 0.8, 0.3, stretch=1)
    canvas.stars(350, 0.75)
    place = canvas.between(0.2, 0.8), canvas.between(0.2, 0.35)
    canvas.glow(*place, 0.17, "#bcd2ff", 0.8)
    canvas.disc(*place, canvas.between(0.045, 0.08), "#f8f6e8")
    canvas.land(canvas.peaks(0.62, 0.09), mix(zenith, low, 0.4), low)
    canvas.land(canvas.peaks(0.76, 0.06), mix(zenith, low, 0.15), mix(zenith, low, 0.6))
    ground = canvas.hills(0.92, 0.04)
    canvas.land(ground, "#02040f")
    canvas.pines(ground, 18, 0.28, "#02040f")


def aurora(canvas: Canvas, number: int) -> None:
    fringe, light = _palette(number, "8a3fd1 3dffa2", "2f7de0 52ffc4", "d13f9e 74ff8c")
    canvas.wash(["#030818", "#06203a", "#0b4a52"], 0, 0.8)
    down = np.linspace(0, 1, 110)[:, None]
    for color, level in ((fringe, 0.26), (light, 0.34), (light, 0.52)):
        above = canvas.hills(level, 0.13)[::3] - down
        rays = np.convolve(
            0.2 + 1.3 * canvas.random.random(above[0].size), np.hanning(9) / 4, "same"
        )
        canvas.veil(color, 0.85 * np.exp(np.minimum(-above / (0.12 * rays), above / 0.025)))
    canvas.stars(220, 0.7)
    canvas.land(canvas.peaks(0.66, 0.08), "#5f93a3", "#0a2233", 0.78)
    bank = canvas.hills(0.77, 0.01)
    canvas.land(bank, "#020a12")
    canvas.pines(bank, 30, 0.13, "#020a12")
    canvas.reflect(0.78, "#03121f")


def city(canvas: Canvas, number: int) -> None:
    *sky, dark = _palette(
        number,
        "151a4a 6a3a8c f58a7a 120f2b",
        "0c2250 2f6aa8 f7c08a 0a1428",
        "2a1450 a8388c ff9d6b 1a0c28",
    )
    shore = canvas.between(0.68, 0.76)
    canvas.wash(sky, 0, shore)
    canvas.clouds(mix(sky[1], sky[2], 0.5), shore, 0.5)
    for near in (0.35, 0.65, 1):
        towers = canvas.between((0, 0.045, 0.06), (1, 0.1, 0.5 - 0.15 * near), (22, 3))
        towers[:, 2] *= 1.15 - abs(towers[:, 0] - 0.5)
        with canvas.shapes(mix(sky[1], dark, near), 0, shore) as pen:
            for x, wide, tall in towers:
                pen.block(x, shore - tall, wide, tall)
                pen.block(x, shore - 1.1 * tall, wide / 12, tall)
    with canvas.shapes("#ffd98a", 0, shore) as pen:
        for x, wide, tall in towers:
            columns, floors = int(wide / 0.032), int(tall / 0.02)
            for column, floor in canvas.random.integers(
                (-columns, 1), (columns + 1, floors + 1), (2 * floors, 2)
            ):
                across = 0.013 * column * canvas.height / canvas.width
                pen.block(x + across, shore - 0.02 * floor + 0.006, 0.004, 0.006)
    canvas.reflect(shore, dark)


SCENES: dict[str, Callable[[Canvas, int], None]] = {
    "Seaside/sunset": sunset,
    "Seaside/beach": beach,
    "Mountains/lake": lake,
    "Mountains/forest": forest,
    "Countryside/autumn": autumn,
    "Countryside/meadow": meadow,
    "Countryside/dunes": dunes,
    "Night/moon": moon,
    "Night/aurora": aurora,
    "Night/city": city,
}
