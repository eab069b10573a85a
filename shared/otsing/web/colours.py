"""From `site.colour` to the pages' colours, which stay legible whatever it is."""

Rgb = tuple[int, ...]

_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)
_LIGHT_WASH, _DARK_WASH = (0xF3, 0xF5, 0xF8), (0x1E, 0x24, 0x2D)  # --wash in frame.css
_LEGIBLE = 4.5  # the contrast that WCAG 2.2 asks of text, in criterion 1.4.3
_STEPS = 50


def stylesheet(colour: str) -> str:
    """Buttons get the colour itself, and links the nearest shade of it that can be read."""
    own = tuple(bytes.fromhex(colour.removeprefix("#")))
    on_dark = _legible(own, _DARK_WASH, towards=_WHITE)
    return (
        f"{_variables(own, _legible(own, _LIGHT_WASH, towards=_BLACK))}\n"
        f"@media (prefers-color-scheme: dark) {{ {_variables(on_dark, on_dark)} }}\n"
    )


def contrast(first: Rgb, second: Rgb) -> float:
    darker, lighter = sorted(map(_luminance, (first, second)))
    return (lighter + 0.05) / (darker + 0.05)


def _variables(accent: Rgb, link: Rgb) -> str:
    on_accent = max(_WHITE, _BLACK, key=lambda each: contrast(each, accent))
    values = {"accent": accent, "on-accent": on_accent, "link": link}
    return f":root {{ {' '.join(f'--{k}: #{bytes(v).hex()};' for k, v in values.items())} }}"


def _legible(colour: Rgb, background: Rgb, *, towards: Rgb) -> Rgb:
    shades = (
        tuple(round(a + (b - a) * step / _STEPS) for a, b in zip(colour, towards, strict=True))
        for step in range(_STEPS + 1)
    )
    return next(shade for shade in shades if contrast(shade, background) >= _LEGIBLE)


def _luminance(colour: Rgb) -> float:
    shares = (channel / 255 for channel in colour)
    red, green, blue = (x / 12.92 if x <= 0.04045 else ((x + 0.055) / 1.055) ** 2.4 for x in shares)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
