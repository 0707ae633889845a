import io

import numpy as np
import pytest
from PIL import ExifTags, Image

from formnlu_core.reading.documents.opening import open_document


def marked(width=600, height=848):
    """White paper with a black top left corner."""
    pixels = np.full((height, width), 255, np.uint8)
    pixels[: height // 4, : width // 4] = 0
    return Image.fromarray(pixels)


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def assert_upright_a4(data, number=1):
    with open_document(data) as document:
        page, raster = document.page(number), document.raster(number)
        assert document.text(number) == ""
    assert page.needs_ocr
    assert (page.width, page.height) == pytest.approx((595, 842), rel=0.03)
    assert raster.pixels.shape == pytest.approx((page.height * raster.scale, page.width * raster.scale), abs=1)
    assert raster.pixels[5, 5] < 30
    assert min(raster.pixels[5, -5], raster.pixels[-5, 5]) > 225
    return raster


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF"])
@pytest.mark.parametrize("dpi", [None, (72, 72), (300, 300)])
def test_a_picture_with_no_believable_resolution_is_a4(kind, dpi):
    assert assert_upright_a4(saved(marked(), kind, **({"dpi": dpi} if dpi else {}))).pixels.shape == (848, 600)


def test_a_fine_scan_is_reduced_to_200_dpi():
    assert assert_upright_a4(saved(marked(2480, 3508), "JPEG", dpi=(300, 300))).scale == pytest.approx(200 / 72)


def test_each_page_of_a_fax_gets_square_pixels():
    page = marked(1728, 1146).convert("1")
    data = saved(page, "TIFF", dpi=(204, 98), compression="group3", save_all=True, append_images=[page, page])
    with open_document(data) as document:
        assert len(document) == 3
    assert_upright_a4(data, 3)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF"])
def test_exif_rotation_is_applied(kind):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = 6
    data = saved(marked().transpose(Image.Transpose.ROTATE_90), kind, exif=tags)
    assert_upright_a4(data)
    with open_document(data) as document:
        assert np.array_equal(document.raster(1).pixels, document.raster(1).pixels)


@pytest.mark.parametrize("dpi", [(98, 204), (204, 98)], ids=["resolution turned", "resolution left"])
def test_a_quarter_turned_fax_is_squared_along_its_coarse_axis(dpi):
    turned = marked(1728, 1146).convert("1").transpose(Image.Transpose.ROTATE_90)
    with open_document(saved(turned, "TIFF", dpi=dpi, compression="group4")) as document:
        assert document.size(1) == pytest.approx((842, 610), rel=0.01)
    tagged = saved(turned, "TIFF", dpi=dpi, compression="group4", tiffinfo={ExifTags.Base.Orientation: 6})
    assert_upright_a4(tagged)
    with open_document(tagged) as document:
        assert document.raster(1).pixels.shape == document.raster(1).pixels.shape


def test_transparency_is_paper():
    ink = Image.new("RGBA", (600, 848), (0, 0, 0, 0))
    ink.paste((0, 0, 0, 255), (0, 0, 150, 200))
    assert_upright_a4(saved(ink, "PNG"))


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_sixteen_bits_are_scaled_not_clipped(kind):
    assert_upright_a4(saved(Image.fromarray(np.asarray(marked()).astype(np.uint16) * 240 + 3000), kind))
