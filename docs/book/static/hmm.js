// Tagging with the model of small_hmm.py, step for step as `hmm_generative.py` does.
class Hmm {
  static RARE = 10;
  static LONGEST_SUFFIX = 10;

  constructor({ words, ...numbers }) {
    Object.assign(this, numbers);
    this.uses = new Map(words);
    this.tokens = words.reduce((total, [word]) => total + this.count(word), 0);
    this.priors = this.shares([...this.uses.keys()]);
    this.rare = [...this.uses.keys()].filter((word) => this.count(word) <= Hmm.RARE);
  }

  // Split off punctuation and the endings of contractions. Numbers, initials and a few titles keep their periods.
  static split(text) {
    const spaced = text.normalize().replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/(?<=\p{L})n't\b/giu, " $&");
    const kept = /n't\b|(?<=[\p{L}.])'(?:s|m|d|re|ve|ll)\b|(?:\p{L}\.){2,}|(?:Mrs?|Ms|Dr)\.|\d+(?:[.,:]\d+)+|\.{3}|--/u;
    const word = /[\p{L}\p{M}\p{N}]+(?:(?:-|'(?!(?:s|m|d|re|ve|ll)\b))[\p{L}\p{M}\p{N}]+)*/u;
    return spaced.match(new RegExp(`${kept.source}|${word.source}|\\S`, "giu")) ?? [];
  }

  count(word) {
    return Object.values(this.uses.get(word) ?? {}).reduce((total, n) => total + n, 0);
  }

  // Each tag's share of all the uses of some words.
  shares(words) {
    const totals = this.tags.map(() => 0);
    for (const word of words) for (const [tag, n] of Object.entries(this.uses.get(word))) totals[tag] += n;
    const sum = totals.reduce((total, n) => total + n);
    return totals.map((n) => n / sum);
  }

  // P(tag | word). For an unknown word, ever longer suffixes each refine the shorter one's estimate.
  tagGiven(word) {
    if (this.uses.has(word)) return this.shares([word]);
    const capital = (text) => /^\p{Uppercase}/u.test(text);
    const letters = [...word];
    let estimate = this.priors;
    let alike = this.rare.filter((other) => capital(other) === capital(word));
    for (let n = 1; n <= Math.min(letters.length, Hmm.LONGEST_SUFFIX); n++) {
      const suffix = letters.slice(-n).join("");
      alike = alike.filter((other) => other.endsWith(suffix));
      if (!alike.length) break;
      estimate = this.shares(alike).map((share, tag) => (share + this.theta * estimate[tag]) / (1 + this.theta));
    }
    return estimate;
  }

  // A word's likeliest tags, each with log P(word | tag) by Bayes' rule. An unknown word counts as seen once.
  candidatesOf(word) {
    const ranked = this.tagGiven(word).map((p, tag) => ({ tag, p: Math.fround(p) })).sort((a, b) => b.p - a.p);
    const ofWord = (this.count(word) || 1) / this.tokens;
    return ranked
      .filter(({ p }) => p >= Math.fround(this.prune * ranked[0].p))
      .slice(0, this.candidates)
      .map(({ tag, p }) => ({ tag, emission: Math.log((p * ofWord) / this.priors[tag]) }));
  }

  // Viterbi. There is a row of cells for each word, and one for the boundary at either end.
  trellis(words) {
    const boundary = { tag: this.tags.length, emission: 0 };
    const rows = [[{ ...boundary, score: 0 }]];
    for (const candidates of [...words.map((word) => this.candidatesOf(word)), [boundary]]) {
      const before = rows.at(-1);
      const row = candidates.map(({ tag, emission }) => {
        const through = (cell) => cell.score + this.logA[cell.tag][tag];
        const from = before.reduce((best, cell) => (through(cell) > through(best) ? cell : best));
        return { tag, emission, from, transition: this.logA[from.tag][tag], score: through(from) + emission };
      });
      rows.push(row);
    }
    const path = [];
    for (let cell = rows.at(-1)[0]; cell; cell = cell.from) path.unshift(cell);
    return { rows, path, tags: path.slice(1, -1).map(({ tag }) => this.tags[tag]) };
  }
}
