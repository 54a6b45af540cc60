// Tags under their words, in columns that wrap to any width. All text is written as text.

function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

// Each row is {label, tags}, and may be `compared`. A tag in [brackets] is a mistake.
function aligned(words, rows, meanings = new Map()) {
  const cell = ({ label, compared, tags }, i) => {
    const made = element("span", { textContent: tags[i] });
    const tag = tags[i].replace(/^\[(.+)\]$/, "$1");
    made.dataset.label = label;
    made.classList.toggle("wrong", tag !== tags[i]);
    made.classList.toggle("compared", Boolean(compared));
    if (meanings.has(tag)) {
      made.dataset.meaning = `${tag}: ${meanings.get(tag)}`;
      made.tabIndex = -1; // A tap shows the meaning.
    }
    return made;
  };
  const columns = words.map((word, i) =>
    element("div", {}, element("span", { className: "word" }, word), ...rows.map((row) => cell(row, i))),
  );
  const grid = element("div", { className: "aligned mathjax_ignore" }, ...columns);
  grid.style.setProperty("--labels", `${Math.max(0, ...rows.map(({ label }) => label.length)) + 1}ch`);
  return grid;
}

// Redraw the text of `display.tagged`, which is wrapped for a wide screen. Words with spaces leave it as it is.
function realign(pre) {
  const blocks = pre.textContent.split("\n\n").map((block) => block.split("\n"));
  const margin = blocks[0][0].search(/\S/);
  const [words, ...rows] = blocks[0].map((line, i) => ({
    label: line.slice(0, margin).trim(),
    tags: blocks.flatMap((lines) => lines[i].slice(margin).trim().split(/ +/)),
  }));
  if (rows.every(({ tags }) => tags.length === words.tags.length)) pre.replaceWith(aligned(words.tags, rows));
}
