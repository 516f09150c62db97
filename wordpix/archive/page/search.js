// Reads a text as query.py does, and ranks pictures as search.py does. A test holds them to that.
"use strict";

class Search {
  static async ready() {
    const [lexicon] = await Promise.all([load("lexicon"), loadCatalogue()]);
    return Search.instance ??= new Search(lexicon);
  }

  constructor(lexicon) {
    this.lexicon = lexicon;
    this.phrases = new Map(lexicon.phrases);
    this.stopWords = new Set(lexicon.stopWords);
    this.longest = lexicon.phrases.reduce((most, [phrase]) => Math.max(most, phrase.split(" ").length), 1);
  }

  plain(text) {
    const lower = text.normalize("NFKD").toLowerCase().toUpperCase().toLowerCase().replace(/[\u0300-\u036f]/g, "");
    return lower.replace(/[^ -~]/g, letter => this.lexicon.plain[letter] ?? letter).normalize("NFC");
  }

  tokens(text) {
    return this.plain(text).match(/[\p{L}\p{M}\p{N}]+|[^\s_-]/gu) ?? [];
  }

  read(text) {
    const rest = this.tokens(text), alone = rest.length === 1, terms = new Map(), unknown = new Set();
    while (rest.length) {
      let length = Math.min(this.longest, rest.length);
      while (length > 1 && !this.phrases.has(rest.slice(0, length).join(" "))) length--;
      const phrase = rest.splice(0, length).join(" "), term = this.phrases.get(phrase);
      if (this.stopWords.has(phrase) && !(alone && term)) continue;
      const key = String(term && [...term].sort());
      if (term) terms.set(key, terms.get(key) ?? term);
      else if (/^[\p{L}\p{M}\p{N}]/u.test(phrase)) unknown.add(phrase);
    }
    return {terms: [...terms.values()], unknown: [...unknown]};
  }

  nearWords(unknown) {
    const typed = [...unknown], allowed = typed.length > 3 ? Math.min(3, Math.floor(typed.length / 3)) : 0;
    const slipped = [], started = [];
    for (const [spelling, word] of this.lexicon.spellings) {
      const meant = [...spelling];
      const distance = Math.abs(meant.length - typed.length) <= allowed ? slips(typed, meant) : Infinity;
      if (distance <= allowed) slipped.push({distance, word});
      if (typed.length > 2 && spelling.startsWith(unknown)) started.push(word);
    }
    const fewest = Math.min(...slipped.map(({distance}) => distance));
    const nearest = slipped.filter(({distance}) => distance === fewest).map(({word}) => word);
    return [...new Set([...nearest, ...started])].slice(0, this.lexicon.suggested);
  }

  namedFiles(text, partly) {
    const wanted = "/" + this.plain(text).trim().replaceAll("\\", "/");
    this.paths ??= site.names.map(name => "/" + this.plain(name));
    const where = test => [...this.paths.keys()].filter(picture => test(this.paths[picture]));
    const longest = this.paths.reduce((best, path) => wanted.endsWith(path) && path.length > best.length ? path : best, "");
    const whole = where(path => path.endsWith(wanted));
    if (whole.length || longest) return [whole.length ? whole : where(path => path === longest), []];
    const isNamed = path => path.replace(/\.\w+$/, "").endsWith(wanted);
    return [where(isNamed), where(path => partly && path.includes(wanted.slice(1)) && !isNamed(path))];
  }

  // A term's cost for each picture, which is minus its evidence in steps, and a way to put that in words.
  async weigh(term) {
    const {words, counts, highestCost, steps, worded, leftOut} = this.lexicon;
    const costs = new Uint16Array(site.names.length).fill(highestCost), owned = new Map(), standIns = new Map();
    for (const [position, data] of (await Promise.all(term.map(word => load(`words/${word}`)))).entries()) {
      const bytes = atob(data.costs);
      for (let i = 0; 2 * i < bytes.length; i++) {
        costs[i] = Math.min(costs[i], bytes.charCodeAt(2 * i) + 256 * bytes.charCodeAt(2 * i + 1));
      }
      for (const picture of data.having) {
        costs[picture] = 0;
        owned.set(picture, words[term[position]]);
      }
      for (const [word, pictures] of data.standIns) pictures.forEach(picture => standIns.set(picture, words[word]));
    }
    const word = words[term[0]];
    const keywords = term.filter(position => counts[position]).map(position => words[position]);
    function explain(picture) {
      if (!costs[picture]) return {text: owned.get(picture), chance: 1};
      const chance = Math.exp(-costs[picture] / steps) / (worded[picture] === "1" ? leftOut : 1);
      return {text: standIns.has(picture) ? `${word}? (${standIns.get(picture)})` : guessText(word, chance), chance};
    }
    return {keywords: keywords.length ? keywords : [word], costs, explain};
  }

  // `sure` have every term as a keyword. `guessed` are the others that beat the mean picture, best first.
  async find(text) {
    const query = this.read(text), terms = await Promise.all(query.terms.map(term => this.weigh(term)));
    const totals = new Float64Array(terms.length && site.names.length);
    for (const {costs} of terms) costs.forEach((cost, picture) => totals[picture] += cost);
    const pictures = [...totals.keys()], namesFirst = query.unknown.length > 0;
    const [files, holding] = this.namedFiles(text, namesFirst);
    const named = files.filter(picture => namesFirst || totals[picture] !== 0);
    const taken = new Set([...named, ...holding]), rest = pictures.filter(picture => totals[picture] && !taken.has(picture));
    const score = picture => Math.exp(-totals[picture] / terms.length / this.lexicon.steps);
    const mean = rest.reduce((sum, picture) => sum + score(picture), 0) / rest.length;
    const hopeless = terms.length * this.lexicon.highestCost;
    return {
      terms, named, holding, namesFirst,
      unknown: taken.size ? [] : query.unknown,
      sure: pictures.filter(picture => !totals[picture]),
      guessed: rest.filter(picture => score(picture) >= 0.999 * mean && totals[picture] < hopeless)
        .sort((a, b) => totals[a] - totals[b]),
    };
  }
}

// How many letters must be added, dropped, changed or swapped.
function slips(typed, meant) {
  const rows = [[...Array(meant.length + 1).keys()]];
  typed.forEach((letter, i) => {
    const row = [i + 1];
    meant.forEach((other, j) => {
      const swapped = i && j && letter === meant[j - 1] && typed[i - 1] === other ? rows[i - 1][j - 1] + 1 : Infinity;
      row.push(Math.min(row[j] + 1, rows[i][j + 1] + 1, rows[i][j] + (letter !== other), swapped));
    });
    rows.push(row);
  });
  return rows.at(-1).at(-1);
}
