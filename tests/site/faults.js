// Lists what is wrong with the open page, once its equations are typeset.
async () => {
  await window.MathJax?.startup?.promise;
  document.querySelectorAll("details").forEach((details) => (details.open = true));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const all = (selector) => [...document.querySelectorAll(`article :is(${selector})`)];
  const faults = (kind, elements) => elements.map((e) => `${kind}: <${e.localName}> ${(e.src ?? e.textContent).slice(0, 80)}`);

  // Only a cell's printed output may be wider than a screen, in a box that scrolls. Nothing may on a sheet.
  const edge = document.querySelector("article").getBoundingClientRect().right + 1;
  const scrolls = (element) => matchMedia("screen").matches && element.matches(".output pre, .highlight-text pre");
  const fits = (element) =>
    element.getBoundingClientRect().right <= edge &&
    (!element.matches("pre, .aligned, table") || scrolls(element) || element.scrollWidth <= element.clientWidth + 1);
  const wide = all("table, pre, .aligned, img, svg, select, input, code, mjx-math").filter((element) => !fits(element));
  const tiny = all(".math").filter((math) => parseFloat(getComputedStyle(math).fontSize) < 10);
  const pinned = [...document.querySelectorAll("body *")].filter(
    (e) => matchMedia("print").matches && e.checkVisibility() && getComputedStyle(e).position === "fixed",
  );

  const prose = document.querySelector("article").cloneNode(true);
  prose.querySelectorAll("pre, code, .mathjax_ignore:not(section), mjx-container, .sig").forEach((element) => element.remove());
  const tex = prose.textContent.match(/\\[a-zA-Z]{2,}|\\[([]|\$\$|[_^]\{|\$[a-zA-Z]\w?\$/g) ?? [];

  return [
    ...faults("broken image", all("img").filter((image) => !image.naturalWidth)),
    ...faults("no alt text", all("img").filter((image) => !image.alt || /\.png$/.test(image.alt))),
    ...faults("not typeset", all(".math").filter((math) => !math.querySelector("mjx-container"))),
    ...faults("bad TeX", all("mjx-merror, mjx-mtext[style*='color: red']")),
    ...tex.map((text) => `raw TeX: ${text}`),
    ...faults("off the screen", wide),
    ...faults("too small to read", tiny),
    ...faults("on every sheet", pinned),
  ];
}
