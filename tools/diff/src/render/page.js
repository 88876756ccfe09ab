// After the # of the address stand either the filters, or the id of a card or section.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const form = document.querySelector("form");
const { node, text, more, clear } = form.elements;
const choices = all("select", form);
const filters = [node, text, ...choices];
const status = document.getElementById("status");

const data = JSON.parse(document.getElementById("data").textContent);
const nodes = data.nodes.map(([name, state]) => ({ name, state, key: name.toLowerCase() }));
const sets = data.sets.map((positions) => positions.map((position) => nodes[position]));
const offered = document.getElementById("names");
for (const { name } of nodes) offered.append(new Option(name));

const cards = all("article").map((article) => {
  const parts = all("h3 > *, pre > span", article);
  const sample = article.querySelector(".sample");
  return {
    article,
    set: sets[article.dataset.nodes],
    parts: parts.map((element) => ({ element, text: element.textContent })),
    sample: sample && { element: sample, text: sample.textContent },
    marked: "",
  };
});
const sections = all(".section").map((element) => ({
  element,
  isOpen: element.open,
  link: document.querySelector(`nav [href="#${element.id}"]`),
}));

// A full name means that node alone, although other names may contain it.
function chosenNodes(wanted) {
  const exact = nodes.find(({ name }) => name === wanted) ?? nodes.find(({ key }) => key === wanted.toLowerCase());
  return { exact, chosen: new Set(exact ? [exact] : nodes.filter(({ key }) => key.includes(wanted.toLowerCase()))) };
}

function mark(card, words) {
  if (card.marked === words.join(" ")) return;
  card.marked = words.join(" ");
  const literals = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = new RegExp(`(${literals.sort((a, b) => b.length - a.length).join("|")})`, "i");
  for (const { element, text } of card.parts) {
    element.replaceChildren();
    (words.length ? text.split(pattern) : [text]).forEach((piece, index) => {
      element.append(index % 2 ? Object.assign(document.createElement("mark"), { textContent: piece }) : piece);
    });
  }
}

function apply() {
  const wanted = node.value.trim();
  const words = text.value.toLowerCase().split(/\s+/).filter(Boolean);
  const { exact, chosen } = chosenNodes(wanted);
  const hasChosen = new Map(sets.map((set) => [set, !wanted || set.some((member) => chosen.has(member))]));
  for (const card of cards) {
    const { article, set, sample } = card;
    // The unchanged lines of a card are those of one node, and must not pass for another's.
    const isForeign = Boolean(sample && wanted && !set.some((it) => chosen.has(it) && it.name === article.dataset.sample));
    article.classList.toggle("foreign", isForeign);
    if (sample) sample.element.textContent = isForeign ? "unmarked lines are left out, since they differ by node" : sample.text;
    const parts = card.parts.filter(({ element }) => !(isForeign && element.className === "context"));
    const own = words.length ? parts.map((part) => part.text).join("\n").toLowerCase() : "";
    article.hidden = !(
      (set ? hasChosen.get(set) : chosen.size > 0 || !wanted) &&
      choices.every(({ name, value }) => !value || article.dataset[name]?.split(" ").includes(value)) &&
      words.every((word) => own.includes(word))
    );
    if (!article.hidden) mark(card, words);
  }
  const isFiltered = filters.some((filter) => filter.value.trim());
  for (const { element, link, isOpen } of sections) {
    const shown = all("article:not([hidden])", element).length;
    element.hidden = link.hidden = !shown;
    element.open = isOpen || isFiltered;
    link.lastElementChild.textContent = shown;
  }
  const count = `${cards.filter((card) => !card.article.hidden).length} of ${cards.length} cards`;
  const name = Object.assign(document.createElement("b"), { textContent: exact?.name ?? wanted });
  if (exact) status.replaceChildren(name, `: ${exact.state}`, exact.state === "unchanged" ? "" : `. ${count}`);
  else if (wanted && !chosen.size) status.replaceChildren(name, ": no such node");
  else status.textContent = !isFiltered ? "" : wanted ? `${chosen.size} of ${nodes.length} nodes, ${count}` : count;
  clear.disabled = !filters.some((filter) => filter.value);
}

function filterAnew() {
  apply();
  const set = filters.filter((filter) => filter.value).map((filter) => [filter.name, filter.value]);
  history.replaceState(null, "", `#${new URLSearchParams(set)}`);
  scrollTo(0, 0);
}

function readAddress() {
  const target = document.getElementById(location.hash.slice(1));
  const given = new URLSearchParams(location.hash.slice(1));
  // A link to what is in view leaves the filters as they are.
  if (!target || target.closest("[hidden]")) {
    for (const filter of filters) filter.value = given.get(filter.name) ?? "";
    apply();
  }
  for (const { article } of cards) article.classList.toggle("target", article === target);
  if (target?.closest(".section")) {
    target.closest(".section").open = true;
    target.scrollIntoView();
  }
}

for (const { article, set } of cards) {
  const list = article.querySelector(".nodes");
  list?.addEventListener("toggle", () => (list.lastElementChild.textContent = set.map(({ name }) => name).join(" ")));
}
// A second click on a link changes no address, yet its section may have been folded since.
for (const { element, link } of sections) link.addEventListener("click", () => (element.open = true));
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", filterAnew);
clear.addEventListener("click", () => {
  form.reset();
  filterAnew();
  text.focus({ preventScroll: true });
});
more.addEventListener("click", () => (more.ariaExpanded = String(more.ariaExpanded !== "true")));
addEventListener("hashchange", readAddress);
const measureBar = () => document.documentElement.style.setProperty("--bar", `${form.offsetHeight}px`);
new ResizeObserver(measureBar).observe(form);
measureBar();
apply();
readAddress();
