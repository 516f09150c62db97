// The open picture, and where it leads.
"use strict";

const viewer = {
  picture: null,
  neighbours: [],  // the previous picture and the next, where there are any

  // A picture that the view beneath does not list is walked through in its theme.
  async open(picture, view) {
    const theme = themeOf(picture);
    const {pictures, guesses = 0} = view.pictures.includes(picture) ? view : {pictures: picturesOf(theme)};
    const position = pictures.indexOf(picture), [width, height] = sizeOf(picture);
    this.picture = picture;
    this.neighbours = [pictures[position - 1], pictures[position + 1]];
    $("#name").textContent = $("#name").title = site.names[picture];
    const sure = pictures.length - guesses;
    $("#place").textContent = position < sure ? `${position + 1} / ${sure}` : `guess ${position + 1 - sure}`;
    ["#previous", "#next"].forEach((button, i) => $(button).ariaDisabled = this.neighbours[i] === undefined);
    // A new element, because a browser shows an old one's picture until the next has loaded.
    const large = Math.max(width, height) > site.thumbnail ? "-large" : "";
    const frame = element("div", {className: "frame"}, element("img", {src: imageOf(picture, large), alt: site.names[picture]}));
    frame.style.backgroundImage = `url("${imageOf(picture)}")`;
    $("#stage").style.cssText = `--shape: ${width / height}; --width: ${width}px`;
    if (!$("dialog").open) $("dialog").showModal();
    if (!document.activeElement.matches("dialog button")) $("dialog").focus();
    $("#stage").replaceChildren(frame);
    $("#details").replaceChildren();
    $("dialog").scrollTop = $("aside").scrollTop = 0;
    const details = await loadOf(picture, "details");
    if (!frame.isConnected) return;
    $("#details").replaceChildren(...describe(site.names[picture], details, theme));
    await this.showOutlines();
  },

  async showOutlines() {
    const shown = $("#outlines").ariaPressed = Boolean(here().outlines), frame = $(".frame");
    frame.classList.toggle("outlined", shown);
    if (!shown) return;
    const [map, details] = await Promise.all([loadOf(this.picture, "outlines"), loadOf(this.picture, "details")]);
    if (frame.children.length === 1) frame.append(drawOutlines(map, details.regions));
  },

  close() {
    this.picture = null;
    $("dialog").close();
    $("#stage").replaceChildren();
  },
};

function describe(name, {keywords, guesses, regions, similar}, theme) {
  const part = (title, className, items, none) => element("section", {},
    element("h3", {}, title), element("div", {className: items.length ? className : "note"}, items.length ? items : none));
  const guessLink = ([word, chance]) => element("a", {className: "guess", href: address({search: word})}, guessText(word, chance));
  const surest = [...regions].sort((a, b) => b[1] - a[1]).filter(([word], i, all) => all.findIndex(([w]) => w === word) === i);
  const trail = theme.trail.slice(theme === site.root ? 0 : 1).map(step => link({theme: step.path}, shownName(step)));
  return [
    part("Keywords", "chips", keywords.map(word => link({search: word}, word)), "None"),
    part("Guessed words", "chips", guesses.map(guessLink), "No others"),
    part("Guessed regions", "chips", surest.map(guessLink), "None"),
    part("Theme", "trail", joined(trail, " › ")),
    part("File", "path", [name]),
    part("Similar pictures", "grid", similar.map(picture => tile(picture)), "None"),
  ];
}
