"""Opens archives and compressed files, within limits. No member is ever written under its own name."""

import bz2
import lzma
import posixpath
import re
import struct
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, cast

from isal import igzip, isal_zlib

from engine.errors import InputError
from engine.readers.files import File, encoding_of
from engine.readers.upload_limits import UploadLimits

_COMPRESSION: dict[bytes, Callable] = {
    rb"\x1f\x8b": igzip.open,
    rb"BZh\d(?:1AY|\x17rE)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_CLUTTER = re.compile(r"(?:^|/)(?:__MACOSX/|\.[^./]|~\$|Thumbs\.db$|desktop\.ini$)")
_OFFICE_PARTS = {"[Content_Types].xml", "META-INF/manifest.xml"}
_OFFICE_SUFFIXES = {"docx", "docm", "xlsx", "xlsm", "xlsb", "pptx", "ods", "odt"}
_ENCRYPTED, _UTF8, _UNICODE_NAME = 0x1, 0x800, 0x7075
_METHODS = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA}
_OTHER_METHODS = {9: "Deflate64", 93: "Zstandard", 95: "xz", 98: "PPMd"}
_DAMAGE: tuple = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, isal_zlib.error, lzma.LZMAError),
    *(EOFError, NotImplementedError, UnicodeError, OSError),
)


@contextmanager
def unpack(files: Iterable[File], limits: UploadLimits) -> Iterator[list[File]]:
    """The plain files inside these, which can be opened until the block ends."""
    try:
        with ExitStack() as stack:
            unpacker = _Unpacker(stack, limits)
            yield _named_apart([plain for file in files for plain in unpacker.expand(file, 0)])
    except _DAMAGE as error:
        # gzip and bz2 report bad data as an OSError; those of the system have a number.
        if getattr(error, "errno", None):
            raise
        raise InputError(
            f"The archive is damaged or cut short ({error}). Pack and upload it again."
        ) from error


def _named_apart(files: list[File]) -> list[File]:
    """Files that share a name get their archive's before it, and if that is not enough, their number."""
    for prefix_of in (lambda number, file: file.archive, lambda number, file: str(number)):
        counts = Counter(file.name for file in files)
        files = [
            replace(file, name=posixpath.join(prefix_of(number, file), file.name))
            if counts[file.name] > 1
            else file
            for number, file in enumerate(files, 1)
        ]
    return files


class _Unpacker:
    def __init__(self, stack: ExitStack, limits: UploadLimits) -> None:
        self.stack, self.limits = stack, limits
        self.folder = Path(stack.enter_context(TemporaryDirectory(prefix="contopic-")))
        self.bytes = self.members = self.spooled = 0

    def expand(self, file: File, depth: int) -> Iterator[File]:
        self.limits.check("archive_depth", depth, file)
        head = file.head()
        if opener := next((opener for magic, opener in _COMPRESSION.items() if re.match(magic, head)), None):
            with file.open() as packed:
                plain = self._spool(opener(packed), re.sub(r"(?i)\.(?:t?gz|bz2|xz)$", "", file.name))
            yield from self.expand(plain, depth + 1)
        elif depth and file.suffix in _OFFICE_SUFFIXES:
            # To look inside would keep a copy of each open, and an archive may hold thousands.
            yield file
        elif head.startswith((b"PK\3\4", b"PK\5\6")):
            archive = zipfile.ZipFile(self._seekable(file))
            if _OFFICE_PARTS & set(archive.namelist()):
                yield file
            else:
                yield from self._expand_members(file, _zip_members(archive), depth)
        elif head[257:263] in (b"ustar\0", b"ustar "):
            yield from self._expand_members(file, self._tar_members(self._seekable(file)), depth)
        else:
            yield file

    def _expand_members(self, archive: File, members: Iterable[File], depth: int) -> Iterator[File]:
        wanted = []
        for member in members:
            self.members += 1
            self.limits.check("archive_members", self.members, archive)
            self._count(member.size, archive)
            if not _CLUTTER.search(member.name):
                wanted.append(member)
        for member in sorted(wanted, key=lambda member: member.name):
            yield from self.expand(replace(member, archive=archive.name), depth + 1)

    def _tar_members(self, stream: IO[bytes]) -> Iterator[File]:
        archive = self.stack.enter_context(tarfile.open(fileobj=stream, mode="r:", errors="replace"))  # noqa: SIM115
        for count, member in enumerate(archive, 1):
            self.limits.check("archive_members", count, "the archive")
            if member.isfile():
                opener = cast(Callable[[], IO[bytes]], partial(archive.extractfile, member))
                yield File(member.name.removeprefix("./"), member.size, opener)

    def _seekable(self, file: File) -> IO[bytes]:
        """Seeking back in a member of a zip would unpack it again from its start, so that is copied out."""
        stream = self.stack.enter_context(file.open())
        if isinstance(stream, zipfile.ZipExtFile):
            return self.stack.enter_context(self._spool(stream, file.name).open())
        return stream

    def _spool(self, stream: IO[bytes], name: str) -> File:
        self.spooled += 1
        path = self.folder / str(self.spooled)
        with path.open("wb") as target:
            while block := stream.read(1 << 20):
                self._count(target.write(block), name or "the upload")
        return File.at(path, name)

    def _count(self, size: int, what: object) -> None:
        self.bytes += size
        self.limits.check("unpacked_bytes", self.bytes, what)


def _zip_members(archive: zipfile.ZipFile) -> Iterator[File]:
    # Windows and macOS write names in their own encoding without saying so, which zipfile takes for cp437.
    raw = {
        member: member.orig_filename.encode("cp437")
        for member in archive.infolist()
        if not member.flag_bits & _UTF8
    }
    encoding = encoding_of(b"\n".join(name for name in raw.values() if not name.isascii())) or "cp437"
    for member in archive.infolist():
        name = member.filename
        if member in raw:
            name = _unicode_name(member, raw[member]) or raw[member].decode(encoding, "replace")
        if member.flag_bits & _ENCRYPTED:
            raise InputError(f"{name} is encrypted. Upload an archive without a password.")
        if member.compress_type not in _METHODS:
            method = _OTHER_METHODS.get(member.compress_type, f"method {member.compress_type}")
            raise InputError(
                f"{name} is packed with {method}, which can't be read. Pack it with Deflate, or as tar.gz."
            )
        if not member.is_dir():
            member = _still_packed(member) if member.compress_type == zipfile.ZIP_BZIP2 else member
            yield File(name.replace("\\", "/"), member.file_size, partial(archive.open, member))


def _unicode_name(member: zipfile.ZipInfo, raw: bytes) -> str | None:
    """The name in Info-ZIP's extra field, which zipfile reads only from Python 3.12 on."""
    extra = member.extra
    while len(extra) >= 4:
        kind, size = struct.unpack("<HH", extra[:4])
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == _UNICODE_NAME and field.startswith(struct.pack("<BL", 1, zlib.crc32(raw))):
            return field[5:].decode(errors="replace")
    return None


def _still_packed(member: zipfile.ZipInfo) -> zipfile.ZipInfo:
    """A member as the bzip2 file that it is: zipfile would unpack it whole, whatever its stated size."""
    packed = copy(member)
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, member.compress_size
    del packed.CRC
    return packed
