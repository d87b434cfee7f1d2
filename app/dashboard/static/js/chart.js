// Charts, drawn by Chart.js.

import "../vendor/chart.js";
import { counted } from "./formats.js";
import { paint } from "./palette.js";
import { html, useEffect, useRef, useState } from "./preact.js";
import { Table } from "./table.js";

const DASHES = [[], [7, 3], [2, 3], [10, 3, 2, 3]];
const POINTS = ["circle", "rect", "triangle", "rectRot", "star", "crossRot", "rectRounded", "cross"];
const DARK = matchMedia("(prefers-color-scheme: dark)");

/** A canvas that shows a Chart.js configuration. CSS cannot recolour it, so a new theme draws it again. */
function Canvas({ name, config }) {
  const canvas = useRef();
  const [dark, setDark] = useState(DARK.matches);
  useEffect(() => {
    const follow = () => setDark(DARK.matches);
    DARK.addEventListener("change", follow);
    return () => DARK.removeEventListener("change", follow);
  }, []);
  useEffect(() => {
    const { color, fontFamily } = getComputedStyle(canvas.current);
    Object.assign(Chart.defaults, {
      color,
      borderColor: "#8882",
      animation: false,
      maintainAspectRatio: false,
    });
    Chart.defaults.font.family = fontFamily;
    const chart = new Chart(canvas.current, config);
    return () => chart.destroy();
  }, [config, dark]);
  return html`<div class="chart"><canvas ref=${canvas} role="img" aria-label=${name}></canvas></div>`;
}

/**
 * Lines or bars of `series`, each {label, hue, data}, with the same numbers as a table on request. A series may have
 * a band from `low` to `high`. With `groups`, each label has its number of `documents` and the `href` of their list.
 */
export function Plot({ name, type = "line", across, labels, series, format, fromZero, groups, withoutNumbers }) {
  const [open, setOpen] = useState(false);
  const options = {
    interaction: { mode: "index", intersect: false },
    onClick: (_, [point]) => groups && point && location.assign(groups[point.index].href),
    scales: {
      x: {
        grid: { display: false },
        ticks: type === "line" ? { maxTicksLimit: 10, maxRotation: 0, autoSkipPadding: 24 } : {},
      },
      y: {
        beginAtZero: !!fromZero,
        border: { display: false },
        ticks: { maxTicksLimit: 6, callback: format },
      },
    },
    plugins: {
      legend: {
        display: series.length > 1,
        position: "bottom",
        labels: { usePointStyle: true, boxHeight: 8, padding: 20 },
      },
      tooltip: {
        usePointStyle: true,
        filter: ({ dataset }) => dataset.label,
        callbacks: {
          label: ({ dataset, raw }) => `${dataset.label}: ${format(raw)}`,
          footer: ([point]) => (groups && point ? counted(groups[point.dataIndex].documents, "document") : ""),
        },
      },
    },
  };
  const rows = () => labels.map((label, at) => [groups ? html`<a href=${groups[at].href}>${label}</a>` : label, ...series.map(({ data }) => format(data[at]))]);
  return html`
    <${Canvas} name=${name} config=${{ type, options, data: { labels, datasets: [...series.map(styled), ...series.flatMap(band)] } }} />
    <details hidden=${withoutNumbers} onToggle=${(event) => setOpen(event.target.open)}>
      <summary>Numbers</summary>
      ${open && html`<${Table} name=${name} head=${[across, ...series.map(({ label }) => label)]} rows=${rows()} />`}
    </details>`;
}

function band({ hue, low, high }) {
  const edge = { borderWidth: 0, pointRadius: 0, pointHoverRadius: 0, cubicInterpolationMode: "monotone" };
  return low ? [{ ...edge, data: low }, { ...edge, data: high, fill: "-1", backgroundColor: paint(hue, 0.18) }] : [];
}

function styled({ label, hue, data }, rank) {
  const colour = paint(hue);
  return {
    ...{
      label,
      data,
      borderWidth: 2,
      borderRadius: 3,
      maxBarThickness: 36,
      cubicInterpolationMode: "monotone",
    },
    ...{
      borderColor: colour,
      backgroundColor: colour,
      hoverBorderColor: colour,
      hoverBackgroundColor: colour,
    },
    ...{ borderDash: DASHES[rank % DASHES.length], pointStyle: POINTS[rank], pointRadius: 2.5 },
  };
}
