"""Generated PDFs, put together as filers put theirs."""

import io

import pypdfium2
from reportlab.pdfgen.canvas import Canvas


def saved(pdf):
    file = io.BytesIO()
    pdf.save(file)
    return file.getvalue()


def joined(*files):
    pdf = pypdfium2.PdfDocument.new()
    for data in files:
        pdf.import_pages(pypdfium2.PdfDocument(data))
    return saved(pdf)


def two_up(data):
    source = pypdfium2.PdfDocument(data)
    width, height = source.get_page_size(0)
    return saved(pypdfium2.PdfDocument(pypdfium2.raw.FPDF_ImportNPagesToOne(source, 2 * width, height, 2, 1)))


def scanned(data, turn=0, dpi=200):
    """One bit deep."""
    pages = (page.render(dpi / 72, rotation=turn, grayscale=True).to_pil() for page in pypdfium2.PdfDocument(data))
    first, *others = (page.point(lambda grey: 255 * (grey > 150), "1") for page in pages)
    file = io.BytesIO()
    first.save(file, "PDF", save_all=True, append_images=others, resolution=dpi)
    return file.getvalue()


def prose(pages, text="The directors have pleasure in presenting their report on the group for the financial year."):
    file = io.BytesIO()
    canvas = Canvas(file)
    for _ in range(pages):
        for line in range(45):
            if line % 8 < 7:
                canvas.drawString(50, 780 - 15 * line, text[: 40 if line % 8 == 6 else None])
        canvas.showPage()
    canvas.save()
    return file.getvalue()
