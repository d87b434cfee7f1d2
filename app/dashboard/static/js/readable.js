// Exports from the web often hold HTML's entities and line breaks. The page's policy lets no parser decode them.

const NAMED = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " ", szlig: "ß", euro: "€", pound: "£" };
const PUNCTUATION = { lsquo: "‘", rsquo: "’", ldquo: "“", rdquo: "”", ndash: "–", mdash: "—", hellip: "…" };
const ACCENTS = { grave: 0x300, acute: 0x301, circ: 0x302, tilde: 0x303, uml: 0x308, ring: 0x30a, cedil: 0x327 };
const CHARACTERS = new Map(Object.entries({ ...NAMED, ...PUNCTUATION }));
// Many are escaped twice.
const ENTITY = /&(?:amp;)?(?:#(\d{1,7}|x[\da-f]{1,6})|([a-z]{2,8}));/gi;

/** The user's text as its writer meant it: `&#34;` is a quotation mark. It stays text. */
export const readable = (text) =>
  text
    .replace(/<br ?\/?>/gi, "\n")
    .replace(ENTITY, (entity, number, name) => (number ? numbered(Number(`0${number}`)) : named(name)) ?? entity);

function numbered(code) {
  // HTML reads the codes up to 255 as Windows does, so 146 is an apostrophe.
  if (code < 256) return new TextDecoder("windows-1252").decode(Uint8Array.of(code));
  return code <= 0x10ffff ? String.fromCodePoint(code) : null;
}

function named(name) {
  const accent = Object.hasOwn(ACCENTS, name.slice(1)) && ACCENTS[name.slice(1)];
  return accent ? (name[0] + String.fromCodePoint(accent)).normalize() : CHARACTERS.get(name);
}
