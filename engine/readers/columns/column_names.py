"""What people call their text, id and date columns."""

import re


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


TEXT_ITSELF = _names("text tokens текст")
TEXT = TEXT_ITSELF | _names(
    "texts body content contents review reviews comment comments message messages abstract description "
    "article remark remarks opinion complaint complaints "
    "document documents doc feedback tweet tweets post sentence sentences response answer transcript speech "
    "story narrative notes lyrics summary paragraph selftext texte texto testo inhalt kommentar commentaire "
    "comentario тексты отзыв отзывы комментарий комментарии сообщение описание содержание статья ответ "
    "мнение 本文 内容 文本 正文 评论 テキスト"
)
TITLE = _names(
    "title subject headline heading titel betreff titre objet título titulo asunto assunto titolo oggetto "
    "заголовок название тема タイトル 件名 标题 제목"
)
ID_ITSELF = _names("id docid documentid ид идентификатор")
ID = ID_ITSELF | _names("uid uuid guid key identifier pmid")
DATE = _names(
    "date datetime timestamp time created createdat published posted year month day datum fecha data "
    "tarih zeitstempel erstellt horodateur дата время год 日付 日時 日期 时间 날짜"
)

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")


def words(name: str) -> list[str]:
    """The lower-case words of a name such as `Review Text`, `review_text` or `reviewText`."""
    return [word.lower() for word in _WORD.findall(name)]


def is_one_of(name: str, names: frozenset[str]) -> bool:
    """Whether the whole name is among `names`, whatever its case and punctuation."""
    return re.sub(r"[\W_]", "", name.lower()) in names


def ends_in(name: str, names: frozenset[str]) -> bool:
    """Whether the name's last word is among `names`."""
    return is_one_of(name, names) or any(word in names for word in words(name)[-1:])
