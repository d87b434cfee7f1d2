// Why a document has no topic.

import { counted, percent } from "../formats.js";
import { html } from "../preact.js";
import { link } from "../routes.js";
import { TopicLink } from "../topics/name.js";

// By the API's reason: a title, and what it says of many documents.
export const REASONS = {
  no_answer: ["No answer", "with no answer"],
  no_words: ["No telling words", "empty or with no telling word"],
  unlike_every_topic: ["Unlike every topic", "unlike every topic"],
};

/** The counts of a model's documents with no topic, each a link to them. */
export const NoTopicCounts = ({ model }) =>
  Object.entries(REASONS)
    .filter(([reason]) => model.noTopicReasons[reason] > 0)
    .map(
      ([reason, [, description]], at) => html`
      ${at > 0 && ", "}<a href=${link("models", model.id, "documents", { no_topic_reason: reason })}>
        ${counted(model.noTopicReasons[reason], "document")} ${description}
      </a>`,
    );

/** The reason in a few words, for a list. */
export const shortReason = ({ no_topic_reason }, text) => (text.trim() ? REASONS[no_topic_reason][0] : "Empty");

/** The reason in full. */
export function Reason({ model, reading: { no_topic_reason, text, theta, fit, tokens } }) {
  if (!text.trim()) return "It is empty.";
  if (no_topic_reason === "no_answer") return "It declines to answer, as “No comment” does, or it is only emoji or signs.";
  if (no_topic_reason === "no_words") {
    return model.encoder && model.encoder.name !== "none"
      ? "It has no word that tells a subject, only such as “very” and “please”, or signs and numbers."
      : "The model knows none of its words: they are too common or too rare in the corpus to tell a subject.";
  }
  const nearest = theta.indexOf(Math.max(...theta));
  return html`
    It is unlike the texts of every topic: its fit is ${percent(Math.floor(100 * fit) / 100)}, and a topic needs 50%.${" "}
    The nearest is <${TopicLink} modelId=${model.id} topic=${model.topics[nearest]} />.
    ${tokens.length > 0 && " The shares below only rank the topics, since those of any text add up to 100%."}`;
}
