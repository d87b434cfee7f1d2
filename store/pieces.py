"""The list of folders that a corpus or a tagging is: which to merge, and how the list is replaced."""

from collections.abc import Sequence

from sqlalchemy import update
from sqlalchemy.orm import Session

from store.tables.base import Now
from store.tables.folders import FolderRow, GrowingProduct, Piece

# A piece of this many documents is merged no further, which bounds the work of one addition.
FULL_PIECE = 32_768


def first_to_merge(pieces: Sequence[Piece]) -> int:
    """The index from which the pieces should become one. The first piece always stays.

    A piece joins those after it unless it is over twice their size. So n documents lie in about log n pieces,
    and each is copied about log n times.
    """
    first = len(pieces) - 1
    while first > 1:
        before, rest = pieces[first - 1], pieces[-1].end - pieces[first].first
        if max(before.size, rest) >= FULL_PIECE or before.size > 2 * rest:
            break
        first -= 1
    return first


def set_pieces(session: Session, product: GrowingProduct, pieces: Sequence[Piece]) -> None:
    """Make these the product's folders. Those that leave are kept a while for whoever still reads them."""
    folders = {piece.folder for piece in pieces}
    leaving = {piece.folder for piece in product.pieces} - folders
    session.execute(update(FolderRow).where(FolderRow.id.in_(folders)).values(owner_id=product.id))
    session.execute(
        update(FolderRow).where(FolderRow.id.in_(leaving)).values(owner_id=product.id, retired_at=Now())
    )
    product.pieces = list(pieces)


def release_retired(session: Session, product_ids: Sequence[str]) -> None:
    """Let `garbage.collect` drop the folders that have left these products, whoever still reads them."""
    retired = FolderRow.owner_id.in_(product_ids), FolderRow.retired_at.is_not(None)
    session.execute(update(FolderRow).where(*retired).values(owner_id=None))
