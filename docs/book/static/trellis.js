// Draws the trellis of a typed sentence, filled as far as the slider says. DATA comes from explorer-data.js.
{
  const [form, text, step, picture, narration] = ["typing", "text", "step", "trellis", "narration"].map((id) =>
    document.getElementById(id),
  );
  const [MARGIN, PITCH, ROW, WIDTH, HEIGHT] = [92, 54, 58, 48, 34];
  const LONGEST_LABEL = 11;
  const PAUSE = 1100;
  const hmm = new Hmm(DATA.hmm);
  const meanings = new Map(Object.entries(DATA.meanings));
  const name = ({ tag }) => hmm.tags[tag] ?? "<s>";
  const number = (value) => value.toFixed(1).replace("-", "−");
  let words, trellis, timer;

  function shape(kind, attributes, ...children) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", kind);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    made.append(...children);
    return made;
  }

  function working(cell, i) {
    const word = words[i - 1];
    const meaning = meanings.has(name(cell)) ? ` (${meanings.get(name(cell))})` : "";
    const subject = word === undefined ? "The end" : `“${word}” as ${name(cell)}${meaning}`;
    const terms = `${number(cell.from.score)} so far, ${number(cell.transition)} for the transition`;
    const emitted = word === undefined ? "" : `, ${number(cell.emission)} for the emission`;
    const guessed = word === undefined || hmm.uses.has(word) ? "" : " The word is new, so its ending suggests its tags.";
    return `${subject} is best reached from ${name(cell.from)}: ${terms}${emitted}. That makes ${number(cell.score)}.${guessed}`;
  }

  function narrate(filled) {
    if (!words.length) return "Type a sentence to see its trellis.";
    if (!filled) return "Every path starts at the boundary, <s>, with a log probability of 0.";
    if (filled === trellis.rows.length) return "Following the back-pointers from the end gives the best path. Pick a cell to see its sum.";
    return working(trellis.rows[filled].reduce((best, cell) => (cell.score > best.score ? cell : best)), filled);
  }

  function draw() {
    const { rows, path } = trellis;
    const filled = step.valueAsNumber; // The last step, after all the rows, traces the path.
    const onPath = (cell, i) => filled === rows.length && path[i] === cell;
    const x = (cell, i) => MARGIN + rows[i].indexOf(cell) * PITCH + WIDTH / 2;
    const y = (i) => 2 + i * ROW;

    const edge = (from, cell, i) => {
      const kind = from !== cell.from ? "tried" : onPath(cell, i) ? "best" : "pointer";
      return shape("line", { class: kind, x1: x(from, i - 1), y1: y(i - 1) + HEIGHT, x2: x(cell, i), y2: y(i) });
    };
    const edges = (cell, i) => (i < 1 || i > filled ? [] : i < filled ? [cell.from] : rows[i - 1]).map((from) => edge(from, cell, i));
    const box = (cell, i) => {
      const made = shape(
        "g",
        { class: i > filled ? "empty" : onPath(cell, i) ? "best" : "filled", transform: `translate(${x(cell, i)} ${y(i)})` },
        shape("rect", { x: -WIDTH / 2, width: WIDTH, height: HEIGHT, rx: 4 }),
        shape("text", { y: 14 }, name(cell)),
        shape("text", { y: 28, class: "score" }, i > filled ? "" : number(cell.score)),
      );
      if (i && i <= filled) {
        made.setAttribute("tabindex", 0);
        made.addEventListener("focus", () => (narration.textContent = working(cell, i)));
      }
      return made;
    };
    const label = (word, i) => {
      const letters = [...word];
      const short = letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL - 1).join("")}…` : word;
      return shape("text", { class: "word", x: MARGIN - 8, y: y(i + 1) + 21 }, short);
    };

    const each = (make) => rows.flatMap((row, i) => row.flatMap((cell) => make(cell, i)));
    picture.setAttribute("viewBox", `0 0 ${MARGIN + hmm.candidates * PITCH} ${words.length ? y(rows.length) : 1}`);
    picture.replaceChildren(...(words.length ? [...each(edges), ...each(box), ...words.map(label)] : []));
    narration.textContent = narrate(filled);
  }

  function goTo(filled, playing = false) {
    clearTimeout(timer);
    step.value = filled;
    draw();
    if (playing && filled < trellis.rows.length) timer = setTimeout(goTo, PAUSE, filled + 1, true);
  }

  function tag() {
    words = Hmm.split(text.value);
    trellis = hmm.trellis(words);
    const result = words.length ? [aligned(words, [{ label: "", tags: trellis.tags }], meanings)] : [];
    document.getElementById("tagged").replaceChildren(...result);
    step.max = trellis.rows.length;
    goTo(trellis.rows.length);
  }

  text.addEventListener("input", () => {
    tag();
    remember({ text: text.value });
  });
  step.addEventListener("input", () => goTo(step.valueAsNumber));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    goTo(0, true);
  });
  follow((values) => {
    text.value = (values.get("text") ?? text.defaultValue).slice(0, text.maxLength);
    tag();
  });
}
