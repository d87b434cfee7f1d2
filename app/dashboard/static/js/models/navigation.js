// A model's views, arranged by what its user asks.

import { Impact } from "../answers/impact.js";
import { Trends } from "../answers/trends.js";
import { History } from "../checking/history.js";
import { Queue } from "../checking/queue.js";
import { Review } from "../checking/review.js";
import { Themes } from "../checking/themes.js";
import { Documents } from "../documents/list.js";
import { html } from "../preact.js";
import { link } from "../routes.js";
import { Summary } from "../summary/page.js";
import { Paste } from "../tagging/paste.js";
import { Topics } from "../topics/overview.js";
import { Exports } from "./exports.js";

const SECTIONS = [
  {
    title: "Answer",
    question: "What should I fix first?",
    views: [
      { name: "summary", title: "Summary", View: Summary, needsCorpus: true },
      { name: "trends", title: "Trends", View: Trends, needsCorpus: true },
      { name: "impact", title: "Other columns", View: Impact, needsCorpus: true },
    ],
  },
  {
    title: "Explore",
    question: "What is in my texts?",
    views: [
      {
        name: "topics",
        title: "Topics",
        View: Topics,
        nameItem: ({ topics }, index) => topics?.[index]?.label,
      },
      { name: "documents", title: "Documents", View: Documents, needsCorpus: true, nameItem: (_, id) => id },
      { name: "tag", title: "Tag text", View: Paste, suitsAnyModel: true },
    ],
  },
  {
    title: "Check",
    question: "Is it right?",
    views: [
      { name: "review", title: "Review", View: Review, needsCorpus: true },
      { name: "doubts", title: "Doubtful documents", View: Queue, needsCorpus: true },
      { name: "themes", title: "New themes", View: Themes, needsCorpus: true },
      { name: "history", title: "History", View: History },
    ],
  },
  {
    title: "Take away",
    question: "The report and files",
    views: [{ name: "export", title: "Report and files", View: Exports }],
  },
];

// The query that each view was left with, so that its tab leads back to the same choices.
const lastQueries = new Map();

const sectionsOf = ({ corpus_id }) =>
  SECTIONS.map((section) => ({
    ...section,
    views: section.views.filter(({ needsCorpus }) => corpus_id || !needsCorpus),
  })).filter(({ views }) => views.length > 0);

/** The model's view of this name, or else its first. */
export function viewOf(model, name) {
  const views = sectionsOf(model).flatMap(({ views }) => views);
  return views.find((view) => view.name === name) ?? views[0];
}

const keyOf = (model, view) => (view.suitsAnyModel ? view.name : `${model.id} ${view.name}`);

export function Navigation({ model, current, item }) {
  if (!item) lastQueries.set(keyOf(model, current), location.hash.replace(/^[^?]*/, ""));
  const address = (view) => link("models", model.id, view.name) + (lastQueries.get(keyOf(model, view)) ?? "");
  const sections = sectionsOf(model);
  const open = sections.find(({ views }) => views.includes(current));
  return html`
    <nav class="stack" aria-label="Views of the model">
      <div class="tabs">
        ${sections.map(
          (section) => html`
          <a href=${address(section.views[0])} aria-current=${section === open}>
            <b>${section.title}</b> <span class="quiet">${section.question}</span>
          </a>`,
        )}
      </div>
      ${
        open.views.length > 1 &&
        html`
        <div class="row pills">
          ${open.views.map((view) => html`<a href=${address(view)} aria-current=${view === current && "page"}>${view.title}</a>`)}
        </div>`
      }
    </nav>`;
}
