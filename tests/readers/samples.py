"""Files for the readers, made in memory."""

import io
import zipfile
import zlib

import openpyxl
from pyarrow import parquet


def zipped(files, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def as_parquet(table, **options):
    parquet.write_table(table, file := io.BytesIO(), **options)
    return file.getvalue()


def word(body):
    """A Word file with this XML as its body."""
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    document = f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
    return zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": document})


def pdf(*pages):
    """A PDF with these lines on each page."""
    shown = (" ".join(f"({line}) '" for line in page.splitlines()) for page in pages)
    return pdf_of(
        [zlib.compress(f"BT /F 12 Tf 14 TL 50 700 Td {lines} ET".encode("cp1252")) for lines in shown]
    )


def pdf_of(streams, filters=b"/FlateDecode", repeat=1):
    """A PDF with `repeat` pages for each packed stream of drawing commands."""
    font = b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F %b>>>>/Contents %d 0 R>>"
    kids = b"".join(b"%d 0 R " % (3 + 2 * index) * repeat for index in range(len(streams)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%b]>>" % (len(streams) * repeat, kids),
    ]
    for stream in streams:
        objects.append(page % (font, len(objects) + 2))
        objects.append(b"<</Length %d/Filter[%b]>>stream\n%b\nendstream" % (len(stream), filters, stream))
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF"
