import { every } from "../api.js";
import { contentsOf, moment, nameOf, toldApart } from "../formats.js";
import { Choice } from "../forms.js";
import { Problem } from "../notices.js";
import { html } from "../preact.js";
import { useLoaded } from "../requests.js";
import { useQuery } from "../routes.js";

/** The field `corpus` of a form: the model's own corpus, or another. */
export function CorpusChoice({ model }) {
  const { corpus: chosen = model.corpus_id } = useQuery();
  const { data: corpora, error, retry } = useLoaded(() => every("corpora"), []);
  const others = (corpora ?? []).filter(({ id, status }) => id !== model.corpus_id && status === "succeeded");
  const options = [
    [model.corpus_id, `${nameOf(model.corpus)} (the model's own)`],
    ...others.map((other) => [
      other.id,
      `${nameOf(other)} · ${contentsOf(other)} · ${moment(other.created_at)}`,
    ]),
  ];
  return html`
    <label class="inline">Corpus <${Choice} name="corpus" value=${chosen} required options=${corpora ? toldApart(options) : []} /></label>
    <${Problem} error=${error} retry=${retry} />`;
}
