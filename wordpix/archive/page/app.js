// Shows what the address says, and turns clicks and keys into addresses.
//
// A history entry's state holds `scroll` and `shown` (pictures a grid) for its view. With an open picture it
// also holds `depth`: how many entries back that view stands without one, and `from`: the picture at which
// the visitor left the view for similar ones.
"use strict";

let view = null, turn = 0;
let outlined = false;  // as the last open picture was
let returnTo = null;  // the picture that has the focus when the open one is closed
let draft = false;  // this entry was made by a pause in typing, and nothing else has been done since

function go(parts, {replace = false, typed = false} = {}) {
  parts = {...parts, outlines: parts.picture && outlined && "on"};
  const before = here(), state = remember(), sameView = viewKey(parts) === viewKey(before);
  const next = sameView ? {scroll: state.scroll, shown: state.shown} : {};
  replace ||= address(parts) === address(before);
  if (parts.picture && sameView) {
    if (state.depth || !before.picture) next.depth = (state.depth ?? 0) + !replace;
    next.from = state.from || (!replace && before.picture);
  }
  history[replace ? "replaceState" : "pushState"](next, "", address(parts));
  arrive(typed);
}

// The search box follows the address, unless the address follows the box.
function arrive(typed = false) {
  clearTimeout(typingPause);
  draft = typed;
  if (!typed) $("#text").value = here().search;
  if (here().picture) outlined = Boolean(here().outlines);
  render();
}

const viewKey = ({theme, search}) => address({theme, search});
const pictureCalled = wanted => site.names.findIndex(name => name.toWellFormed() === wanted);
const galleries = () => [...document.querySelectorAll(".gallery")];

function remember(changes = {}) {
  // While another view is loading, what is on the screen is not this entry's.
  const place = view?.key === viewKey(here()) && {scroll: scrollY, shown: galleries().map(g => g.querySelector(".grid").children.length)};
  history.replaceState({...history.state, ...place, ...changes}, "");
  return history.state;
}

async function render() {
  const mine = ++turn, parts = here();
  try {
    if (view?.key !== viewKey(parts)) {
      const made = await (parts.search.trim() ? searchView(parts.search) : themeView(parts.theme));
      if (mine !== turn) return;
      show({...made, key: viewKey(parts)});
    }
    document.title = [parts.picture || view.title, site.title].filter(Boolean).join(" – ");
    if (!parts.picture) return returnFromPicture();
    await loadCatalogue();
    if (mine !== turn) return;
    const picture = pictureCalled(parts.picture);
    returnTo = pictureCalled(history.state?.from || parts.picture);
    if (picture >= 0) await viewer.open(picture, view);
    else show(messageView("No such picture", `${parts.picture} is not in this collection.`));
  } catch (error) {
    if (mine === turn) show(messageView("This cannot be shown", error.message));
  }
}

function show(next) {
  const first = !view, {scroll = 0, shown = []} = history.state ?? {};
  const typing = document.activeElement === $("#text");
  view = next;
  viewer.close();
  $("main").replaceChildren(...view.nodes.filter(Boolean));
  galleries().forEach((gallery, i) => gallery.grow(shown[i] || SCREENFUL));
  scrollTo(0, scroll);
  // Only the last grid grows by itself, so that what follows the others can be reached.
  nearEnd.disconnect();
  if (galleries().length) nearEnd.observe(galleries().at(-1).querySelector(".more"));
  if (!first && !typing) $("h1").focus({preventScroll: true});
  $("#status").textContent = [...document.querySelectorAll("main h1, main h2")].map(node => node.textContent).join(". ");
}

const nearEnd = new IntersectionObserver(entries => {
  for (const {target, isIntersecting} of entries) {
    if (!isIntersecting) continue;
    target.parentNode.grow(target.previousSibling.children.length + SCREENFUL);
    nearEnd.unobserve(target);
    nearEnd.observe(target);  // to hear again if it is still near
  }
}, {rootMargin: "600px"});

// The grid is left where it was, unless the visitor has walked on to a picture that is off the screen.
function returnFromPicture() {
  const picture = viewer.picture === null ? null : returnTo;
  const gallery = galleries().find(({pictures}) => pictures.includes(picture));
  viewer.close();
  const position = gallery?.pictures.indexOf(picture), tiles = gallery?.querySelector(".grid").children;
  if (!gallery || position > tiles.length + 10 * SCREENFUL) return;
  gallery.grow(position + 1);
  tiles[position].focus({preventScroll: true});
  const {top, bottom} = tiles[position].getBoundingClientRect();
  if (bottom < $("header").offsetHeight || top > innerHeight) tiles[position].scrollIntoView({block: "center"});
}

function closePicture() {
  const depth = history.state?.depth;
  if (!depth) return go({...here(), picture: ""}, {replace: true});
  remember({depth: 0});  // so that a second Escape cannot go back as far again
  history.go(-depth);
}

function step(direction) {
  const picture = viewer.neighbours[direction];
  if (picture !== undefined) go({...here(), picture: site.names[picture]}, {replace: true});
}

function toggleOutlines() {
  outlined = !outlined;
  history.replaceState(history.state, "", address({...here(), outlines: outlined && "on"}));
  viewer.showOutlines();
}

let typingPause, scrollPause;

// Typing on leaves one entry in the history, however many pauses it has. Results that it does not narrow stay.
function submit(finished) {
  const search = $("#text").value.trim();
  const disposable = search.startsWith(here().search) || !view?.pictures.length;
  go({search}, {replace: draft && disposable, typed: !finished});
}

async function offerWords() {
  const words = commonest(await load("lexicon"), 2000);
  $("#words").replaceChildren(...words.map(value => element("option", {value})));
}

// Arrow keys move among cards and tiles: sideways in their order, up and down to the nearest in the next row.
function moveFocus(from, key) {
  const all = [...document.querySelectorAll("main .card, main .tile")], at = all.indexOf(from);
  if (key === "ArrowLeft" || key === "ArrowRight") return all[at + (key === "ArrowLeft" ? -1 : 1)]?.focus();
  const box = node => node.getBoundingClientRect(), offset = node => Math.abs(box(node).x + box(node).width / 2 - box(from).x - box(from).width / 2);
  const level = (a, b) => Math.abs(box(a).top - box(b).top) < 4;
  const beyond = (key === "ArrowDown" ? all.slice(at, at + 60) : all.slice(0, at).reverse().slice(0, 60)).filter(node => !level(node, from));
  beyond.filter(node => level(node, beyond[0])).sort((a, b) => offset(a) - offset(b))[0]?.focus();
}

const modified = event => event.ctrlKey || event.metaKey || event.altKey || event.shiftKey;
let lastClicked = null, touched = null;

addEventListener("click", event => {
  // The second half of a double click must not act on what the first half put under the pointer.
  const stray = event.detail > 1 && event.target !== lastClicked;
  if (stray) {
    event.preventDefault();
    return event.stopPropagation();
  }
  lastClicked = event.target;
  const target = event.target.closest('a[href^="#"]');
  if (!target || modified(event)) return;
  event.preventDefault();
  go(Object.fromEntries(new URLSearchParams(target.hash.slice(1))));
}, {capture: true});
addEventListener("mousedown", event => event.detail > 1 && event.target !== lastClicked && event.preventDefault());

addEventListener("keydown", event => {
  if (event.target === $("#text") || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = $("dialog").open
    ? {ArrowLeft: () => step(0), ArrowRight: () => step(1), Escape: closePicture, o: toggleOutlines, O: toggleOutlines}[event.key]
    : event.key === "/" ? () => $("#text").select()
    : event.key.startsWith("Arrow") && event.target.matches(".card, .tile") && (() => moveFocus(event.target, event.key));
  if (!action) return;
  event.preventDefault();
  action();
});

addEventListener("scroll", () => {
  clearTimeout(scrollPause);
  scrollPause = setTimeout(remember, 100);
});
addEventListener("beforeunload", () => void remember());
addEventListener("popstate", () => arrive());

$("#stage").addEventListener("touchstart", ({touches}) => touched = touches.length === 1 && touches[0], {passive: true});
$("#stage").addEventListener("touchend", ({changedTouches: [end]}) => {
  const across = end.clientX - touched.clientX, zoomed = visualViewport.scale > 1.05;
  if (!zoomed && Math.abs(across) > 50 + Math.abs(end.clientY - touched.clientY)) step(across < 0 ? 1 : 0);
});
// A phone's back gesture closes the dialog itself.
$("dialog").onclose = () => viewer.picture !== null && !$("dialog").open && closePicture();
$("#close").onclick = closePicture;
$("#previous").onclick = () => step(0);
$("#next").onclick = () => step(1);
$("#outlines").onclick = toggleOutlines;
$("#text").addEventListener("focus", offerWords, {once: true});
$("#text").oninput = () => {
  clearTimeout(typingPause);
  typingPause = setTimeout(submit, 400);
};
$("form").onsubmit = event => {
  event.preventDefault();
  submit(true);
  if (matchMedia("(pointer: coarse)").matches) $("#text").blur();  // puts the keyboard away
};

history.scrollRestoration = "manual";
load("themes").then(themes => {
  numberThemes(Object.assign(site, themes).root);
  $("#home").textContent = site.title;
  arrive();
}, error => $("main").textContent = error.message);
