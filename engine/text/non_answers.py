"""Texts that only decline to answer: `No comment`, `n/a`, `idk`, a dot. The phrases are model-written."""

import re
from functools import cache

# A space stands for anything but letters and digits, or for nothing: `n a` is also `N/A` and `NA`.
_PHRASES = """
n a | nil+ | nu?ll | nan | no+(pe)? | nah | nada | idk | dunno | dk | tbd | xx+ | skipped | asdf[a-z]*
 | unsure | (as|see|same as) (above|before|previous) | no (idea|clue) | no (answer|response) (given|provided)?
 | no (further |other |more |additional )?(comments?|remarks?|suggestions?|opinion|feedback|thanks)
   ( (to (add|make)|given|provided|left))? | (did not|didn t) (answer|comment|say) | unanswered
 | not (applicable|provided|answered|stated|given|specified|sure|really|a thing|a lot|much)
 | (prefer|would rather|rather) not (to )?(say|answer) | does(n t| not) apply | (i )?(do not|don t) know
 | (i m|i am) not sure | (i )?(can t|can not|couldn t|could not) (say|comment|think of (any|a) thing( else)?)
 | (i have |there s |there is |absolutely )?no(thing|ne)( (else|more|further|much|at all|in particular))?
   ( (to (add|say|report|comment)|(that )?i can think of|comes to mind))?
 | kein(e|en)?( (kommentar|angaben?|ahnung|anmerkungen))? | k a | nein | nichts | nix
 | (ich )?wei(ß|ss) nicht | r a s | non | rien( (à|a) (dire|signaler|ajouter))? | néant | nsp
 | aucune?( (commentaire|idée|remarque))? | (sans|pas de) (commentaires?|avis|objet) | (je )?(ne )?sais pas
 | ningun[oa] | sin comentarios? | no lo s[eé] | no sé | no aplica | ns nc | nada que (decir|añadir)
 | nada a (dizer|declarar) | n[aã]o( sei)? | nenhuma? | sem comentários? | niente | nulla | non (lo )?so
 | nessun(o|a| commento) | nee | niets | niks | n v t | geen( (commentaar|idee|mening|opmerkingen))?
 | weet (ik )?niet | nie( wiem)? | nic | brak( (uwag|komentarza))? | yok | yorum yok | hayır | bilmiyorum
 | нет( (комментариев|ответа))? | ничего | не знаю | без комментариев | затрудняюсь ответить
 | (特に)?(なし|無し|ない(です)?|ありません) | わからない | 无 | 没有 | 不知道 | 없음 | 없습니다 | 모름
"""
_POLITE = "sorry | thanks | thank you | really | at (the moment|this time) | for now | merci | danke"
# Only a text of a few words is compared with the phrases.
MOST_CHARACTERS = 60
_NO_LETTER = re.compile(r"[\W_]+")


def is_non_answer(text: str) -> bool:
    """Whether a text says no more than that it has nothing to say. A blank one does not even say that."""
    if len(text) > MOST_CHARACTERS or not text or text.isspace():
        return False
    return bool(_refusal().fullmatch(_NO_LETTER.sub(" ", text.lower()).strip()))


@cache
def _refusal() -> re.Pattern[str]:
    phrase, polite = _expression(_PHRASES), _expression(_POLITE)
    return re.compile(f"(?:(?:{polite} )?{phrase}(?: {phrase})?(?: {polite})?)?")


def _expression(phrases: str) -> str:
    """The phrases as one group. Spaces round a bar, and those that indent a line, only lay them out."""
    plain = re.sub(r"\s*\|\s*", "|", phrases.strip().replace("\n   ", ""))
    return f"(?:{plain.replace('(', '(?:').replace(' ', ' ?')})"
