// Fits each page to its screen or sheet. This runs before MathJax does.
{
  const all = (selector) => document.querySelectorAll(`article :is(${selector})`);

  // Each line of code becomes a block, so that it wraps under its own indentation.
  function hangLines(pre) {
    const lines = pre.innerHTML.replace(/\n$/, "").split("\n"); // Pygments closes its spans at each line's end.
    pre.innerHTML = lines.map((line) => `<span class="code-line">${line}\n</span>`).join("");
    for (const line of pre.children) line.style.setProperty("--indent", `${line.textContent.search(/[^ ]/)}ch`);
  }

  // Labels go under their equations, and equations that stand side by side go under one another.
  function breakEquation(math) {
    const tex = math.textContent.trim().slice(2, -2);
    const broken = tex.includes("\\begin")
      ? tex.replace(/&&\s*(?=\\text)/g, "\\\\[-3pt] &\\quad\\small ")
      : `\\begin{gathered}${tex.replaceAll("\\qquad", "\\\\")}\\end{gathered}`;
    math.textContent = `\\[${broken}\\]`;
  }

  function shrinkEquation(math) {
    math.style.fontSize = "";
    const width = math.querySelector("mjx-math")?.offsetWidth;
    const room = math.closest("div, p").clientWidth;
    if (width > room) math.style.fontSize = `${Math.floor((96 * room) / width)}%`;
  }

  // A table that is too wide is set tight. Failing that, each row wraps, with a heading over every cell.
  function fitTable(table) {
    const tooWide = () => table.offsetWidth > table.parentElement.clientWidth;
    table.classList.remove("tight", "stacked");
    if (tooWide()) table.classList.add("tight");
    if (!tooWide() || !table.tHead) return;
    table.classList.add("stacked");
    for (const cell of table.querySelectorAll("tbody :is(td, th)")) {
      cell.dataset.heading = table.tHead.rows[0].cells[cell.cellIndex]?.textContent.trim() ?? "";
    }
  }

  function enlarge(image) {
    const close = element("button", { type: "button" }, "Close");
    const dialog = element("dialog", { className: "enlarged" }, close, element("img", { src: image.src, alt: image.alt }));
    dialog.onclick = () => dialog.close();
    dialog.onclose = () => dialog.remove();
    document.body.append(dialog);
    dialog.showModal();
  }

  function fit(part = document.querySelector("article")) {
    part.querySelectorAll("table").forEach(fitTable);
    part.querySelectorAll(".math").forEach(shrinkEquation);
  }

  all("pre.tex2jax_ignore").forEach(realign);
  all(".highlight pre").forEach((pre) => pre.closest(".cell_output, .highlight-text") || hangLines(pre));
  if (matchMedia("(max-width: 36em)").matches) all("div.math").forEach(breakEquation);
  for (const image of all("img")) {
    const button = element("button", { type: "button", className: "enlarge", title: "Enlarge" });
    button.onclick = () => enlarge(image);
    image.replaceWith(button);
    button.append(image);
  }

  let fittedWidth = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth !== fittedWidth) fit(); // A phone also resizes in height, whenever its address bar hides.
    fittedWidth = innerWidth;
  });
  addEventListener("toggle", ({ target }) => fit(target), true);
  addEventListener("load", () => window.MathJax?.startup?.promise.then(() => fit()));
  fit();
}
