"""Telling opinions from their subjects, by their likeness to model-written examples.

Most examples are English. A multilingual encoder carries them over to its other languages.
"""

import threading
from itertools import compress

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray
from scipy import sparse

from engine.clustering.centres import Centres
from engine.encoder.clauses import text_vectors
from engine.encoder.encoder import Encoder
from engine.means import Floats, unit
from engine.model.clause_reader import ClauseReader
from engine.text import Vocabulary
from engine.text.neighbour_rules import NOT

# {} stands for the thing that a whole corpus is about.
BARE_OPINIONS = """
good; very good; great; nice; very nice; excellent; amazing; awesome; perfect; wonderful; the best;
fantastic; brilliant; super; cool; wow; fine; okay; not bad; so far so good; love it; I love it; I like it;
I enjoyed it; thank you; thanks a lot; well done; good job; keep it up; five stars; highly recommended; I
would recommend it; very satisfied; I am very happy with it; everything was perfect; no complaints; a great
experience; overall very good; all in all great; it works great; bad; very bad; terrible; awful; horrible;
the worst; useless; rubbish; boring; not good; I hate it; I don't like it; very disappointed; never again;
avoid it; I would not recommend it; I advise against it; run away; a waste of time; a bad experience; one
star; good {}; great {}; nice {}; very nice {}; excellent {}; amazing {}; best {} ever; I love this {}; I
like this {}; I recommend this {}; we will choose this {} again; overall a very good {}; bad {}; worst {}
ever; terrible {}; useless {}; I hate this {}; stay away from this {}; I would not recommend this {}; à
fuir; je déconseille; Finger weg
"""
WHOLE_THINGS = """
app application hotel stay product purchase device place restaurant shop company airline bank insurance
insurer hospital site website game book movie course experience
assurance assureur produit Versicherung Produkt seguro producto aplicación приложение отель товар
"""
# One of a corpus's commonest words names such a thing if it is this like one.
COMMONEST_WORDS, SAME_THING = 12, 0.75
# It must also occur in over this share of the clusters, or it is a subject, as courses are in a staff survey.
SPREAD = 0.2
# A bare cluster has this cosine to a bare opinion, and no subject's word in this share of its texts.
BARE_COSINE, SHARED_WORD = 0.45, 0.35

JUDGING_WORDS = """
good great nice excellent amazing awesome perfect wonderful best better fantastic brilliant super superb
cool fine okay lovely beautiful outstanding exceptional incredible fabulous impressive decent pleasant
positive ideal terrific gorgeous stunning charming fun interesting favorite wow love like enjoy appreciate
recommend happy pleased satisfied glad impressed delighted grateful thankful thank friendly helpful polite
kind caring attentive courteous professional welcoming efficient competent supportive accommodating
knowledgeable reassuring responsive reliable convenient easy simple smooth quick fast prompt clean spotless
comfortable comfy cozy spacious quiet modern tasty delicious yummy fresh cheap affordable reasonable
competitive attractive worth useful clear bad worse worst terrible awful horrible poor useless rubbish trash
garbage boring stupid ridiculous lame pathetic disgusting disgraceful unacceptable appalling mediocre
negative annoying frustrating disappointing hate dislike suck avoid flee beware discourage disappointed
unhappy annoyed frustrated upset angry waste rude unfriendly unhelpful unprofessional incompetent dishonest
unreliable difficult confusing slow dirty filthy uncomfortable cramped tiny noisy shabby bland stale nasty
expensive overpriced highly absolutely extremely totally definitely overall star stars thanks job experience
small huge loud handy cute worthless scandalous shameful deplorable adequate correct satisfactory fuir
déconseiller gentil lent mauvais génial gut freundlich schlecht bueno malo caro ottimo pessimo хороший
плохой
"""
SUBJECT_WORDS = """
room bed bathroom shower staff service location breakfast food coffee tea taste flavor meal price cost value
money fee rate payment refund discount quality size view noise smell cleanliness comfort speed sound music
speaker light screen battery design feature option setting setup use work update version app account login
password privacy data feed post photo video search message notification follow follower bug crash glitch
error problem issue fault delay wait queue cancel cancellation loss lost damage broken complaint claim
accident contract policy customer client advisor support help care treatment nurse doctor patient pain
appointment information advice communication answer response call phone email delivery order package product
gift parking pool internet flight seat bag crew time day night year family friend child people team manager
city street station walk stay review hotel company missing free new termination amount insurance insurer
coverage damages compensation breakdown expenses assistance certificate proof document interest premium
bonus quote subscription member permit licence reception welcome expert employer purchase procedure request
decision reason situation condition level type way case number minute month budget failure defect injury
theft disaster dispute repair replacement return charge invoice bill account loan take put give get go come
make say ask tell call send receive pay buy spend find try think know need want leave arrive stop start
change add remove refuse allow suggest understand explain provide manage check sinistre frais devis contrat
facture panne dossier Vertrag Rechnung Lieferung pedido factura avería заказ доставка счёт
"""
# A word judges if it has the first cosine to a judging example, and is nearer to it than to any other. Unless
# it is that example, a ridge regression, with 1 for those and −1 for the others, must give it the second too:
# a subject that is taken for a judgement does more harm than the reverse.
LEAST_LIKENESS, LEAST_SCORE, SAME_WORD = 0.45, 0.25, 0.95
# So many of the commonest words are sorted into the two kinds. Rarer ones count as subjects.
SORTED_WORDS = 3000


def judging_words(encoder: Encoder, vocabulary: Vocabulary) -> frozenset[str]:
    """The keys of the common words that judge a thing, as "noisy" does, where "noise" names one."""
    keys = vocabulary.keys[:SORTED_WORDS]
    vectors = text_vectors(encoder, [key.removeprefix(NOT) for key in keys])
    judging, naming = (_example_vectors(encoder, words.split()) for words in (JUDGING_WORDS, SUBJECT_WORDS))
    mean = np.vstack([judging, naming]).mean(0)
    examples, kinds = (
        unit(np.vstack([judging, naming]) - mean),
        np.repeat([1, -1], [len(judging), len(naming)]),
    )
    weights = np.linalg.solve(examples @ examples.T + np.eye(len(examples)), kinds)
    cosines = unit(vectors - mean) @ examples.T
    likeness = cosines.max(1) * kinds[cosines.argmax(1)]
    is_agreed = (likeness >= SAME_WORD) | (cosines @ weights >= LEAST_SCORE)
    return frozenset(compress(keys, (likeness >= LEAST_LIKENESS) & is_agreed))


def bare_clusters(reader: ClauseReader, centres: Centres, word_shares: sparse.csr_array) -> NDArray[np.bool_]:
    """Marks the clusters of opinions that name no subject, or only the whole thing, as "good app" does.

    `word_shares` has the share of each cluster's texts that hold each word.
    """
    encoder, vocabulary = reader.encoder, reader.vocabulary
    assert encoder
    things = np.flatnonzero(are_whole_things(encoder, vocabulary.keys[:COMMONEST_WORDS]))
    things = things[word_shares[:, things].sign().mean(0) > SPREAD]
    templates = [" ".join(each.split()) for each in BARE_OPINIONS.split(";")]
    names = ["one", *(vocabulary.words[thing] for thing in things)]
    opinions = list({template.format(name): None for template in templates for name in names})
    bare = (centres.directions @ centres.centred(_example_vectors(encoder, opinions)).T).max(1) >= BARE_COSINE
    # To an encoder, "the app is glitchy" is much like "the app is bad". Its words tell them apart.
    clusters, words = (word_shares >= SHARED_WORD).nonzero()
    bare[clusters[~reader.is_judgement[words] & ~np.isin(words, things)]] = False
    return bare


def are_whole_things(encoder: Encoder, words: list[str]) -> NDArray[np.bool_]:
    """Whether each word is one for what a whole corpus of opinions may be about, such as "hotel"."""
    mean = _example_vectors(encoder, SUBJECT_WORDS.split()).mean(0)
    own, things = text_vectors(encoder, words), _example_vectors(encoder, WHOLE_THINGS.split())
    return (unit(own - mean) @ unit(things - mean).T).max(1) >= SAME_THING


@cached(LRUCache(16), key=lambda encoder, examples: (encoder.id.digest, *examples), lock=threading.Lock())
def _example_vectors(encoder: Encoder, examples: list[str]) -> Floats:
    return text_vectors(encoder, examples)
