"""Form values and typed annotations, which lie over a page and are no part of its text until they are flattened."""

import ctypes

import pypdfium2 as pdfium
import pypdfium2.raw as raw

_SIZE = 9  # points
_LONGEST = 8000  # bytes
_WORDLESS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_HIGHLIGHT)


def flatten(page: pdfium.PdfPage) -> bool:
    """Draw them into the page. If there were any, the page must be loaded again."""
    found = typed = False
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        subtype = raw.FPDFAnnot_GetSubtype(annotation)
        if subtype == raw.FPDF_ANNOT_FREETEXT and not raw.FPDFAnnot_HasKey(annotation, b"AP"):
            _type_out(page, annotation)
            typed = True
        raw.FPDFPage_CloseAnnot(annotation)
        found |= subtype not in _WORDLESS
    if not found:
        return False
    if typed:
        page.gen_content()
    page.set_mediabox(*page.get_bbox())  # flattening takes a page that inherits its size to be US Letter
    return bool(raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) == raw.FLATTEN_SUCCESS) or typed


def _type_out(page: pdfium.PdfPage, annotation: object) -> None:
    """Some editors store only the words, and leave it to the viewer to draw them."""
    box, words = raw.FS_RECTF(), (raw.FPDF_WCHAR * (_LONGEST // 2))()
    length = raw.FPDFAnnot_GetStringValue(annotation, b"Contents", words, _LONGEST)
    if raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN or not raw.FPDFAnnot_GetRect(annotation, box):
        return
    lines = bytes(words)[:length].decode("utf-16-le", "ignore").strip("\0").splitlines()
    for number, line in enumerate(filter(str.strip, lines), 1):
        text = raw.FPDFPageObj_NewTextObj(page.pdf, b"Helvetica", _SIZE)
        encoded = ctypes.create_string_buffer(f"{line}\0".encode("utf-16-le"))
        raw.FPDFText_SetText(text, ctypes.cast(encoded, raw.FPDF_WIDESTRING))
        raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, box.left + 2, max(box.top, box.bottom) - 1.15 * _SIZE * number)
        raw.FPDFPage_InsertObject(page, text)
