import zipfile

import openpyxl
import pytest

from clsearch.document import Document
from clsearch.formats import ReadOptions, read


@pytest.fixture
def save(tmp_path):
    """Writes text, bytes, or a dict of parts as a ZIP file."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for part, data in content.items():
                    archive.writestr(part, data)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    """Writes an XLSX file from each sheet's rows. Its first sheet is empty."""

    def workbook(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "p.xlsx")
        return tmp_path / "p.xlsx"

    return workbook


@pytest.fixture(scope="session")
def load():
    """The documents and the problems of some paths."""

    def load(*paths, **options):
        items = list(read(paths, ReadOptions(**options)))
        documents = [item for item in items if isinstance(item, Document)]
        for document in documents:
            document.validate()
        return documents, [str(item) for item in items if not isinstance(item, Document)]

    return load
