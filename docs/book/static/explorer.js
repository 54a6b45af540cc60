// Every tagger's tags for a chosen sentence. DATA comes from explorer-data.js.
{
  const byId = (id) => document.getElementById(id);
  const [first, second, genre, filter, picker] = ["first", "second", "genre", "only-disagreements", "sentence"].map(byId);
  const { sentences } = DATA;
  const meanings = new Map(Object.entries(DATA.meanings));
  const labels = Object.keys(sentences[0].tags);
  const inGenre = (sentence) => !genre.value || sentence.genre === genre.value;
  const explained = (tag) => (meanings.has(tag) ? `${tag} (${meanings.get(tag)})` : tag);

  function disagreements({ words, gold, tags }) {
    return words
      .map((word, i) => ({ word, gold: gold[i], a: tags[first.value][i], b: tags[second.value][i] }))
      .filter(({ a, b }) => a !== b);
  }

  function tally() {
    const found = sentences.filter(inGenre).flatMap(disagreements);
    if (!found.length) return "These two agree on every token.";
    const [a, b] = ["a", "b"].map((side) => found.filter((token) => token[side] === token.gold).length);
    const tokens = sentences.filter(inGenre).flatMap(({ words }) => words).length.toLocaleString("en");
    return (
      `They disagree on ${found.length} of ${tokens} tokens. The corpus sides with ${first.value} on ${a}, ` +
      `with ${second.value} on ${b}, and with neither on ${found.length - a - b}.`
    );
  }

  function listSentences(chosen) {
    picker.replaceChildren();
    sentences.forEach((sentence, i) => {
      if (!inGenre(sentence) || (filter.checked && !disagreements(sentence).length)) return;
      const text = `${i + 1}. ${sentence.words.join(" ")} (${sentence.genre})`;
      picker.add(new Option(text, i + 1, false, String(i + 1) === chosen));
    });
    byId("tally").textContent = tally();
    showSentence();
  }

  function grid({ words, gold, tags }) {
    const pair = [first.value, second.value];
    const rows = [...new Set([...pair, ...labels])].map((label) => ({
      label,
      compared: pair.includes(label),
      tags: tags[label].map((tag, i) => (tag === gold[i] ? tag : `[${tag}]`)),
    }));
    return aligned(words, [{ label: "corpus", tags: gold }, ...rows], meanings);
  }

  function verdict({ word, gold, a, b }) {
    const said = `${first.value} says ${explained(a)}, ${second.value} says ${explained(b)}`;
    return element("li", {}, `“${word}”: ${said}. The corpus has ${[a, b].includes(gold) ? gold : explained(gold)}.`);
  }

  function showSentence() {
    const sentence = sentences[picker.value - 1];
    byId("disagreements").replaceChildren(...(sentence ? disagreements(sentence) : []).map(verdict));
    byId("view").replaceChildren(sentence ? grid(sentence) : element("p", {}, "No sentence to show."));
    byId("previous").disabled = picker.selectedIndex <= 0;
    byId("next").disabled = picker.selectedIndex >= picker.length - 1;
  }

  function update() {
    listSentences(picker.value);
    const only = filter.checked ? "disagreements" : "";
    remember({ first: first.value, second: second.value, genre: genre.value, only, sentence: picker.value });
  }

  function choose(select, ...wishes) {
    const offered = [...select.options].map(({ value }) => value);
    select.value = [...wishes, offered[0]].find((wish) => offered.includes(wish));
  }

  for (const select of [first, second]) select.append(...labels.map((label) => new Option(label, label)));
  for (const name of new Set(sentences.map((sentence) => sentence.genre))) genre.add(new Option(name, name));
  byId("explorer").addEventListener("change", update);
  for (const [id, step] of [["previous", -1], ["next", 1]]) {
    byId(id).addEventListener("click", () => {
      picker.selectedIndex += step;
      update();
    });
  }
  follow((values) => {
    choose(first, values.get("first"), "hmm");
    choose(second, values.get("second"), "crf");
    choose(genre, values.get("genre"));
    filter.checked = values.get("only") === "disagreements";
    listSentences(values.get("sentence"));
  });
}
