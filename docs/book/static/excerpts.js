// Sphinx cuts its search excerpts from pages that are not typeset. Keep a plain symbol, and elide other formulas.
document.addEventListener("DOMContentLoaded", () => {
  const toText = Search.htmlToText;
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    for (const math of page.querySelectorAll(".math")) {
      const tex = math.textContent.trim().slice(2, -2);
      math.replaceWith(/[\\_^{]/.test(tex) ? "…" : tex);
    }
    page.querySelectorAll("details.hide > summary, .download-notebook").forEach((label) => label.remove());
    return toText(page.documentElement.outerHTML, anchor);
  };
});
