// Charts, drawn by Chart.js.

import "../vendor/chart.js";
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

/** Lines or bars of `series`, each {label, hue, data}, with the same numbers as a table on request. */
export function Plot({ name, type = "line", across, labels, series, format, fromZero, withoutNumbers }) {
  const [open, setOpen] = useState(false);
  const options = {
    interaction: { mode: "index", intersect: false },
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
        callbacks: { label: ({ dataset, raw }) => `${dataset.label}: ${format(raw)}` },
      },
    },
  };
  const rows = () => labels.map((label, at) => [label, ...series.map(({ data }) => format(data[at]))]);
  return html`
    <${Canvas} name=${name} config=${{ type, options, data: { labels, datasets: series.map(styled) } }} />
    <details hidden=${withoutNumbers} onToggle=${(event) => setOpen(event.target.open)}>
      <summary>Numbers</summary>
      ${open && html`<${Table} name=${name} head=${[across, ...series.map(({ label }) => label)]} rows=${rows()} />`}
    </details>`;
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
