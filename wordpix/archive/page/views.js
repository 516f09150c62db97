// The views that fill the page. Each gives a `title`, its `nodes`, and the `pictures` that it lists,
// of which the last so many may be `guesses`.
"use strict";

const SCREENFUL = 60;  // pictures that a grid grows by
const PARAGRAPH = 4;  // known words, from which a text is one to illustrate

// A theme's word is marked where it comes from guesses more than from keywords.
function shownName({words, guessed}) {
  const marked = words.map(word => guessed.includes(word) ? element("span", {className: "guess"}, `${word}?`) : word);
  return words.length ? joined(marked, ", ") : ["All pictures"];
}

const nameOf = theme => element("span", {}, shownName(theme)).textContent;

// Gives each theme its `path`, as in an address, and its `trail` of themes from the root.
function numberThemes(theme, path = [], above = []) {
  Object.assign(theme, {path: path.join("."), trail: [...above, theme]});
  theme.themes.forEach((narrower, i) => numberThemes(narrower, [...path, i + 1], theme.trail));
}

function themeOf(picture) {
  const position = site.order.indexOf(picture);
  let theme = site.root;
  while (theme.themes.length) theme = theme.themes.find(({start, count}) => position < start + count);
  return theme;
}

async function themeView(path) {
  const theme = path.split(".").filter(Boolean).reduce((above, i) => above?.themes[i - 1], site.root);
  if (!theme) return messageView("No such theme", "The page may have been written again since this link was made.");
  const top = theme === site.root && theme.themes.length > 0;
  const summary = counted(theme.count, "picture") + (theme.themes.length ? ` in ${counted(theme.themes.length, "theme")}` : "");
  const cards = element("div", {className: "themes"}, theme.themes.map(themeCard));
  const nodes = [heading(theme.trail.slice(0, -1), shownName(theme), summary), theme.themes.length && cards];
  if (top) return {title: "", nodes, pictures: []};
  await loadCatalogue();
  const pictures = picturesOf(theme);
  nodes.push(gallery(theme.themes.length && `All ${counted(theme.count, "picture")}`, pictures));
  return {title: nameOf(theme), nodes, pictures};
}

async function searchView(text) {
  const search = await Search.ready(), {terms, named, holding, namesFirst, unknown, sure, guessed} = await search.find(text);
  const paragraph = terms.length >= PARAGRAPH, either = words => words.join(" or ");
  const keywords = terms.map(({keywords}) => keywords.length > 1 && terms.length > 1 ? `(${either(keywords)})` : either(keywords))
    .join(terms.length > 2 ? ", " : " and ");
  const have = sure.length ? counted(sure.length, "picture") + (sure.length === 1 ? " has" : " have") : "No picture has";
  const caption = picture => {
    const parts = terms.map(term => term.explain(picture));
    return paragraph ? parts.sort((a, b) => b.chance - a.chance).slice(0, 3) : parts;
  };
  const fileGallery = (pictures, how) => pictures.length && gallery(`${counted(pictures.length, "file")} ${how}`, pictures, {
    caption: picture => [{text: site.names[picture], chance: 1}],
  });
  const files = [fileGallery(named, "with that name"), fileGallery(holding, "with that in the path")];
  const exact = terms.length && (sure.length || !paragraph)
    && gallery(`${have} the keyword${terms.length > 1 ? "s" : ""} ${keywords}`, sure);
  const guesses = guessed.length && gallery(paragraph ? "Pictures to illustrate this text" : "Guesses", guessed, {
    caption, className: "guesses",
    note: (paragraph ? `For ${keywords}. ` : "") + "Best first. A question mark shows a guess, with the model’s probability or a related keyword.",
  });
  const pictures = [...new Set([namesFirst ? named : [], holding, sure, named, guessed].flat())];
  const title = !pictures.length ? `Nothing found for “${text}”` : paragraph ? "Your text" : `“${text}”`;
  const nodes = [heading([site.root], title), unknownNote(search, text, unknown)];
  nodes.push(...(namesFirst ? [...files, exact] : [exact, ...files]), guesses, !pictures.length && commonWords(search.lexicon));
  return {title, nodes, pictures, guesses: guessed.length};
}

function messageView(title, text) {
  return {title, nodes: [heading([site.root], title), element("p", {className: "note"}, text)], pictures: []};
}

function unknownNote(search, text, unknown) {
  const notes = unknown.map(word => {
    const near = unknown.length > search.lexicon.suggested ? [] : search.nearWords(word);
    const mended = meant => search.tokens(text).map(token => token === word ? meant : token).join(" ");
    const links = near.map(meant => link({search: mended(meant)}, meant));
    return element("span", {}, word, near.length && [" (did you mean ", ...joined(links, " or "), "?)"]);
  });
  return notes.length && element("p", {className: "note", id: "unknown"}, "Unknown words: ", joined(notes, ", "));
}

function commonest({words, counts}, count) {
  return [...words.keys()].sort((a, b) => counts[b] - counts[a]).slice(0, count).map(position => words[position]);
}

function commonWords(lexicon) {
  const links = commonest(lexicon, 24).map(word => link({search: word}, word));
  return element("section", {}, element("h2", {}, "Known words include"), element("p", {className: "chips"}, links));
}

function heading(trail, title, summary) {
  const steps = trail.map(theme => element("li", {}, link({theme: theme.path}, shownName(theme))));
  return element("div", {className: "heading"},
    steps.length && element("nav", {ariaLabel: "Breadcrumb"}, element("ol", {}, steps)),
    element("h1", {tabIndex: -1}, title), summary && element("span", {className: "note"}, summary));
}

function themeCard(theme) {
  const covers = theme.covers.map(picture => element("img", {loading: "lazy", src: imageOf(picture), alt: ""}));
  return element("a", {className: "card", href: address({theme: theme.path})},
    element("span", {className: theme.upright ? "covers upright" : "covers"}, covers),
    element("span", {className: "words"}, shownName(theme)),
    element("span", {className: "count"}, theme.count.toLocaleString("en")));
}

// A grid that grows on request: `grow(count)` shows so many of its pictures.
function gallery(title, pictures, {caption, note, className = ""} = {}) {
  const grid = element("div", {className: "grid"});
  const more = element("button", {className: "more", hidden: true}, "Show more");
  function grow(count) {
    grid.append(...pictures.slice(grid.children.length, count).map(picture => tile(picture, caption?.(picture))));
    more.hidden = grid.children.length === pictures.length;
  }
  more.onclick = () => {
    const first = grid.children.length;
    grow(first + SCREENFUL);
    grid.children[first].focus({preventScroll: true});
  };
  return element("section", {className: `gallery ${className}`, grow, pictures},
    title && element("h2", {}, title), note && element("p", {className: "note"}, note), grid, more);
}

function tile(picture, caption) {
  const [width, height] = sizeOf(picture), name = site.names[picture];
  const parts = caption?.map(({text, chance}) => element("span", {className: chance < 1 ? "guess" : ""}, text));
  const node = element("a", {className: "tile", href: address({...here(), picture: name, outlines: ""}), title: name, picture},
    element("img", {loading: "lazy", src: imageOf(picture), alt: name}),
    parts && element("span", {className: "caption"}, joined(parts, " · ")));
  node.style.setProperty("--shape", Math.max(0.4, Math.min(3, width / height)));
  return node;
}
