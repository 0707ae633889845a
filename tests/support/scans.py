import io
from importlib.resources import files

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from formnlu_core.reading.documents.opening import open_document


def first_page(data, dpi=200):
    """As a PNG."""
    with open_document(data) as document:
        raster = document.raster(1)
    size = [round(side * dpi / 72 / raster.scale) for side in raster.pixels.shape[::-1]]
    file = io.BytesIO()
    Image.fromarray(raster.pixels).resize(size).save(file, "PNG", compress_level=1)
    return file.getvalue()


def line_picture(text):
    """In the shape that the recognisers take."""
    font = ImageFont.truetype(str(files("reportlab") / "fonts" / "Vera.ttf"), 22)
    picture = Image.new("L", (4 * (round(font.getlength(text)) // 4 + 5), 32), 255)
    ImageDraw.Draw(picture).text((8, 3), text, 0, font)
    return np.array(picture)
