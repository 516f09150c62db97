// What every view needs: the data files, addresses, and elements.
"use strict";

const EDITION = new URL(".", document.currentScript.src);
const site = {};  // `themes.js` and, once a view has asked for it, `catalogue.js`
const requested = new Map(), received = new Map();

// A page that opens from disk may not fetch, so each data file is a script that calls this.
function receive([name, value]) {
  received.set(name, value);
}

function load(name) {
  if (!requested.has(name)) {
    requested.set(name, new Promise((resolve, reject) => {
      const onload = () => resolve(received.get(name));
      const onerror = () => {
        requested.delete(name);
        reject(new Error(`A file of this page is missing (${name}.js). If it was written again, reload it.`));
      };
      document.head.append(element("script", {src: new URL(`${name}.js`, EDITION), onload, onerror}));
    }));
  }
  return requested.get(name);
}

const loadCatalogue = async () => Object.assign(site, await load("catalogue"));
const shelfOf = picture => Math.floor(picture / site.shelf);
const loadOf = async (picture, kind) => (await load(`${shelfOf(picture)}/${kind}`))[picture % site.shelf];
const sizeOf = picture => site.sizes.slice(2 * picture, 2 * picture + 2);
const imageOf = (picture, kind = "") => new URL(`${shelfOf(picture)}/${picture}${kind}.jpg`, EDITION).href;
const picturesOf = theme => site.order.slice(theme.start, theme.start + theme.count);

// An address has `theme` (such as 3.1) or `search`; while a picture is open, its name and maybe `outlines`.
const PARTS = ["theme", "search", "picture", "outlines"];

function address(parts) {
  return "#" + new URLSearchParams(PARTS.filter(key => parts[key]).map(key => [key, parts[key]]));
}

function here() {
  const parts = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(PARTS.map(key => [key, parts.get(key) ?? ""]));
}

const $ = selector => document.querySelector(selector);

// Text reaches the page only through `append` and `textContent`, so it is never markup.
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const link = (parts, ...children) => element("a", {href: address(parts)}, ...children);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const percent = chance => chance < 0.01 ? "<1%" : `${Math.min(99, Math.round(100 * chance))}%`;
const guessText = (word, chance) => `${word}? ${percent(chance)}`;
const joined = (items, between) => items.flatMap((item, i) => i ? [between, item] : [item]);
