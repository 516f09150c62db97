// A picture's regions, drawn over it from its label map, with their guessed names.
"use strict";

function drawOutlines({width, height, runs}, regions) {
  const labels = new Int32Array(width * height);
  for (let i = 0, at = 0; i < runs.length; i += 2) labels.fill(runs[i], at, at += runs[i + 1]);
  const names = regions.map(([word, chance]) => element("span", {className: "label"}, guessText(word, chance)));
  const layer = element("div", {className: "regions"}, borders(labels, width, height), names);
  const spots = innerSpots(labels, width, height, regions.length);
  new ResizeObserver(() => placeNames(layer, names, spots)).observe(layer);
  return layer;
}

// Marching squares: a line joins the midpoints between neighbouring pixels of different regions.
function borders(labels, width, height) {
  let path = "";
  for (let y = 1; y < height; y++) {
    for (let x = 1; x < width; x++) {
      const at = y * width + x, [a, b, c, d] = [at - width - 1, at - width, at, at - 1].map(i => labels[i]);
      const ends = [a !== b && [x, y - 0.5], b !== c && [x + 0.5, y], c !== d && [x, y + 0.5], d !== a && [x - 0.5, y]]
        .filter(Boolean);
      path += ends.length === 2 ? `M${ends[0]}L${ends[1]}` : ends.map(end => `M${end}L${x},${y}`).join("");
    }
  }
  const [svg, line] = ["svg", "path"].map(tag => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.setAttribute("preserveAspectRatio", "none");
  line.setAttribute("d", path);
  svg.append(line);
  return svg;
}

// For each region its points, as shares of the picture's sides, the deepest inside it first.
function innerSpots(labels, width, height, count) {
  const depths = new Float32Array(labels.length), spots = Array.from({length: count}, () => []);
  const beside = (at, other) => labels[other] === labels[at] ? depths[other] : 0;
  for (let at = 0; at < labels.length; at++) {
    depths[at] = 1 + Math.min(at % width ? beside(at, at - 1) : 0, beside(at, at - width));
  }
  for (let at = labels.length - 1; at >= 0; at--) {
    depths[at] = Math.min(depths[at], 1 + Math.min((at + 1) % width ? beside(at, at + 1) : 0, beside(at, at + width)));
  }
  for (const at of [...labels.keys()].sort((a, b) => depths[b] - depths[a])) {
    spots[labels[at]]?.push([(at % width + 0.5) / width, (Math.floor(at / width) + 0.5) / height]);
  }
  return spots;
}

// Largest region first, each name takes the deepest spot at which it covers no other, or is left out.
function placeNames(layer, names, spots) {
  const {clientWidth, clientHeight} = layer, placed = [], gap = 3;
  const within = (start, size, room) => Math.max(0, Math.min(start - size / 2, room - size));
  names.forEach((name, region) => {
    const {offsetWidth: wide, offsetHeight: high} = name;
    const boxAt = ([x, y]) => {
      const left = within(x * clientWidth, wide, clientWidth), top = within(y * clientHeight, high, clientHeight);
      return {left, top, right: left + wide + gap, bottom: top + high + gap};
    };
    const free = a => placed.every(b => a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top);
    const spot = spots[region].find(spot => free(boxAt(spot)));
    name.style.visibility = spot ? "visible" : "hidden";
    if (!spot) return;
    placed.push(boxAt(spot));
    name.style.translate = `${placed.at(-1).left}px ${placed.at(-1).top}px`;
  });
}
