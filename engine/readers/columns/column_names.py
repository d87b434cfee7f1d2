"""What people call their columns."""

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

# Scores and sentiments may also be counts of votes, or probabilities.
RATING_ITSELF = _names(
    "rating ratings rated star stars nps csat satisfaction satisfied bewertung sterne zufriedenheit étoiles "
    "etoiles estrellas estrelas valoración valoracion calificación avaliação satisfacción valutazione stelle "
    "beoordeling ocena puan betyg оценка рейтинг 評価 评分 평점"
)
RATING = RATING_ITSELF | _names(
    "score scores sentiment polarity grade note nota voto overall recommend likely likelihood likert quality "
    "experience ces puntuación балл"
)
QUANTITY = _names(
    "amount price cost costs total sum revenue sales spend spent fee salary income value balance refund "
    "discount tip count num quantity qty votes likes upvotes retweets replies views shares helpful visits "
    "age duration length wait delay seconds minutes mins hours days nights weeks months years tenure weight "
    "height distance size percent percentage pct share rate ratio confidence probability temperature items "
    "betrag preis umsatz kosten summe anzahl menge dauer alter montant prix coût quantité durée âge importe "
    "precio cantidad edad valor preço importo prezzo bedrag prijs сумма цена стоимость количество возраст "
    "金額 価格 金额 价格 数量 usd eur gbp profit followers"
)
# Their figures name something, and their mean says nothing.
CODE = ID | _names(
    "name contact phone telephone tel mobile cell fax msisdn zip zipcode postcode postal plz version ver "
    "build release firmware os ios android sdk app page no nr number code ref reference serial sku isbn "
    "issn ean account order invoice ticket shop store branch site office location outlet region district "
    "area zone ward room floor seat table agent user customer employee team department dept product model "
    "plan route line flight gate label class category type status group cluster topic segment tier "
    "priority severity gender sex index row unnamed volume issue chapter week weekday month quarter hour "
    "day year wave batch latitude longitude lat lon lng long telefon handy nummer seite filiale téléphone "
    "numéro numero número magasin teléfono telefono página pagina tienda versión versione телефон номер "
    "respondent postleitzahl версия страница магазин код 電話番号 番号 电话 编号 版本"
)
# In a column such as `4 - Good`, these tell a scale from codes such as `2 - Billing`.
VERDICTS = _names(
    "good bad poor fair excellent great terrible awful satisfied dissatisfied unsatisfied agree disagree "
    "likely unlikely happy unhappy neutral best worst positive negative gut schlecht zufrieden unzufrieden "
    "bon bien mauvais satisfait insatisfait bueno malo excelente satisfecho bom ruim buono ottimo pessimo "
    "average okay neither хорошо плохо отлично"
)

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")


def words(name: str) -> list[str]:
    """The lower-case words of a name such as `Review Text`, `review_text` or `reviewText`."""
    return [word.lower() for word in _WORD.findall(name)]


def has_verdict(label: str) -> bool:
    """Whether a label such as `Very good` names a step of a scale."""
    return not VERDICTS.isdisjoint(words(label))


def is_one_of(name: str, names: frozenset[str]) -> bool:
    """Whether the whole name is among `names`, whatever its case and punctuation."""
    return re.sub(r"[\W_]", "", name.lower()) in names


def ends_in(name: str, names: frozenset[str]) -> bool:
    """Whether the name's last word is among `names`."""
    return is_one_of(name, names) or any(word in names for word in words(name)[-1:])
