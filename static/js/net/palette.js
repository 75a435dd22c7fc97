// The style sheet's colours, in a form that a canvas takes.
import { element } from "../dom.js";

const CLUSTERS = 16;

export function readPalette(within) {
  const probe = within.appendChild(element("span", { hidden: true }));
  const resolved = (variable, className = "") => {
    probe.className = className;
    probe.style.color = `var(${variable})`;
    return getComputedStyle(probe).color;
  };
  const palette = { ground: resolved("--surface"), text: resolved("--text"), line: resolved("--line-strong"), font: getComputedStyle(probe).fontFamily, clusters: new Map() };
  for (let cluster = -1; cluster < CLUSTERS; cluster++) palette.clusters.set(cluster, resolved("--cluster", `cluster cluster-${cluster}`));
  probe.remove();
  return palette;
}
