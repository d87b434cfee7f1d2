// Training, as it happens and afterwards.

import { every } from "../api.js";
import { Plot } from "../chart.js";
import { Facts } from "../facts.js";
import { count, figure, percent, precise } from "../formats.js";
import { Field } from "../forms.js";
import { hueOf } from "../palette.js";
import { html, useMemo } from "../preact.js";
import { Progress } from "../progress.js";
import { useLoaded } from "../requests.js";

const MOST_TOPICS = 2000;
const CURVES = [
  ["perplexity", "Perplexity", "How surprised it is by text that it has not seen. Lower is better."],
  [
    "in_sample_perplexity",
    "Perplexity on the training text",
    "It falls as the model learns, and flatters it.",
  ],
  ["npmi", "Coherence (NPMI)", "How often a topic's words turn up together, from −1 to 1. Higher is better."],
  ["coherence", "Coherence", "How often a topic's words turn up together. Higher is better."],
  ["topic_variance", "Topic variance", "How much each topic differs from its nearest. Higher is better."],
  ["phi_sparsity", "Sparsity", "The share of words that a topic leaves out."],
];
const STOP_REASONS = {
  passes: "as many as were asked for",
  perplexity_converged: "until it predicted unseen text no better",
  phi_converged: "until the topics stopped changing",
  pass_limit: "the most that are allowed",
};

/** The field `topics` of a form that starts a training. */
export const TopicCount = () => html`
  <label class="inline">Topics <${Field} name="topics" type="number" min="1" max=${MOST_TOPICS} placeholder="automatic" /></label>`;

export const Training = ({ model: { job_id }, onEnd }) => html`
  <${Progress} jobId=${job_id} onEnd=${onEnd}>${(progress) => html`
    <${Curves} jobId=${job_id} done=${progress?.stage === "training" && progress.done} />`}
  <//>`;

export function Trained({ model: { figures, quality, encoder, stop_reason, job_id } }) {
  const seconds = Object.values(figures.seconds).reduce((sum, part) => sum + part, 0);
  const facts = [
    ["Passes", count(figures.passes), `${STOP_REASONS[stop_reason]}, in ${figure(seconds)} s`],
    ["Perplexity", count(quality.perplexity), quality.why_no_perplexity ?? "on unseen text; lower is better"],
    ["Coherence (NPMI)", figure(quality.npmi), "from −1 to 1; higher is better"],
    ["Diversity", percent(quality.diversity), "of the top words are distinct"],
    ["Read by", encoder && encoder.name !== "none" ? "words and meaning" : "words alone", encoder?.reason],
  ];
  return html`<h2>How it was trained</h2><${Facts} of=${facts} /><${Curves} jobId=${job_id} />`;
}

function Curves({ jobId, done }) {
  const events = useLoaded(() => every(`jobs/${jobId}/events`), [jobId, done]).data;
  return useMemo(() => {
    // A job that resumed repeats some passes, and the later figures stand.
    const passes = new Map(
      events?.filter(({ stage }) => stage === "training").map((event) => [event.done, event]),
    );
    const curve = ([name, title, meaning], rank) => {
      if (name === "coherence" && passes.get(1)?.npmi != null) return null;
      const data = [...passes.values()].map((event) => event[name] ?? null);
      return (
        data.some((value) => value !== null) &&
        html`
        <section class="panel stack tight">
          <h3>${title}, by pass</h3>
          <p class="quiet">${meaning}</p>
          <${Plot} name=${title} across="Pass" labels=${[...passes.keys()]} format=${precise}
            series=${[{ label: title, hue: hueOf(rank), data }]} />
        </section>`
      );
    };
    return html`<div class="halves">${CURVES.map(curve)}</div>`;
  }, [events]);
}
