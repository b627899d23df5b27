// Draws each sense's share in each period, with its interval.

import { colourOf, percent } from "./elements.js";

const WIDTH = 420;
const HEIGHT = 215;
const PLOT = { left: 36, right: WIDTH - 4, top: 8, bottom: HEIGHT - 48 };

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const heightOf = (share) => PLOT.bottom - share * (PLOT.bottom - PLOT.top);

/** Return the lines of a period's label: a span of years takes two, and a long name is cut. */
function linesOf(period, room) {
  const span = period.match(/^(-?\d+)(?:-| to )(-?\d+)$/);
  if (span) return [span[1], `to ${span[2]}`];
  const letters = [...period];
  const most = Math.floor(room / 6.5);
  return [letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : period, ""];
}

/** Return the chart for the rows of a table of shares. */
export function chartOf(shares, senses) {
  const periods = [...new Set(shares.map((row) => row.period))];
  const names = senses.map(({ name }) => name).filter((name) => shares.some((row) => row.sense === name));
  const room = (PLOT.right - PLOT.left) / periods.length;
  const centreOf = (period) => PLOT.left + room * (periods.indexOf(period) + 0.5);
  const chart = shape("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Shares of the senses" });

  for (const share of [0, 0.25, 0.5, 0.75, 1]) {
    const y = heightOf(share);
    chart.append(shape("line", { class: "grid", x1: PLOT.left, x2: PLOT.right, y1: y, y2: y }));
    chart.append(shape("text", { x: PLOT.left - 4, y: y + 4, "text-anchor": "end" }, percent(share)));
  }
  for (const period of periods) {
    const { uses } = shares.find((row) => row.period === period);
    [...linesOf(period, room), `n=${uses}`].forEach((line, number) => {
      const place = { x: centreOf(period), y: PLOT.bottom + 16 + 13 * number, "text-anchor": "middle" };
      chart.append(shape("text", place, line));
    });
  }
  names.forEach((name, number) => {
    // The senses stand side by side, so that their intervals do not hide each other.
    const shift = (number - (names.length - 1) / 2) * Math.min(7, (0.7 * room) / names.length);
    const rows = shares.filter((row) => row.sense === name && row.share !== null);
    const points = rows.map((row) => `${centreOf(row.period) + shift},${heightOf(row.share)}`);
    const group = shape("g", { class: colourOf(name, senses) }, shape("polyline", { points: points.join(" ") }));
    for (const row of rows) {
      const x = centreOf(row.period) + shift;
      const title = `${name}, ${row.period}: ${row.count} of ${row.uses}, ${percent(row.low)} to ${percent(row.high)}`;
      group.append(shape("line", { x1: x, x2: x, y1: heightOf(row.low), y2: heightOf(row.high) }));
      group.append(shape("circle", { cx: x, cy: heightOf(row.share), r: 3.5 }, shape("title", {}, title)));
    }
    chart.append(group);
  });
  return chart;
}
