// The filters also live after the # of the address, so that a filtered view can be shared.
const form = document.querySelector("form");
const filters = ["node", "type", "text"].map((name) => form.elements[name]);
const lower = (article, selector) => article.querySelector(selector).textContent.toLowerCase();
const groups = [...document.querySelectorAll("article")].map((article) => ({
  article,
  nodes: lower(article, ".nodes"),
  text: `${lower(article, "h3")}\n${lower(article, "pre")}`,
}));

function apply() {
  const [node, type, text] = filters.map((filter) => filter.value.trim().toLowerCase());
  for (const group of groups) {
    const isOfType = !type || group.article.dataset.type.toLowerCase() === type;
    group.article.hidden = !(isOfType && group.nodes.includes(node) && group.text.includes(text));
  }
  for (const section of document.querySelectorAll("section")) {
    section.hidden = !section.querySelector("article:not([hidden])");
  }
  const shown = groups.filter((group) => !group.article.hidden).length;
  form.querySelector("output").value = `${shown} of ${groups.length} groups`;
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const filter of filters) filter.value = given.get(filter.name) ?? "";
  apply();
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  apply();
  const set = filters.filter((filter) => filter.value).map((filter) => [filter.name, filter.value]);
  history.replaceState(null, "", `#${new URLSearchParams(set)}`);
});
addEventListener("hashchange", readAddress);
readAddress();
