// Uses the page of a report as a reviewer would, and leaves what was seen as the page's text.
{
  const log = [`title: ${document.title}`];
  const bar = document.querySelector("form");
  const inView = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
  const texts = (selector) => inView(selector).map((it) => it.textContent.trim()).join(" | ");
  const see = (step, ...more) => log.push([step, texts("#status"), texts("h3 code"), ...more].join(" / ").trim());
  const type = (name, value) => {
    bar.elements.clear.click();
    scrollTo(0, 500);
    bar.elements[name].value = value;
    bar.elements[name].dispatchEvent(new Event("input", { bubbles: true }));
  };
  const follow = (link) => {
    location.hash = link.hash;
    dispatchEvent(new Event("hashchange"));
  };

  see("at first", texts("nav a"), `bar is small: ${bar.offsetHeight < 60}`);
  for (const name of ["db1", "WEB1", "web10", "web", "idle1", "old1", "nope"]) {
    type("node", name);
    see(`node ${name}`, texts(".context"));
  }
  for (const [name, value] of [["action", "removed"], ["type", "User"], ["attribute", "content"]]) {
    type(name, value);
    see(`${name} ${value}`);
  }
  type("text", "AFTER motd");
  see("two words", texts("mark"), location.hash, `at the top: ${scrollY === 0}`);
  const folded = document.querySelector("#old article");
  follow(folded.querySelector("a"));
  see("a link to a folded card");
  const first = document.querySelector("article");
  follow(first.querySelector("a"));
  log.push(`the target is clear of the bar: ${first.getBoundingClientRect().top >= bar.getBoundingClientRect().bottom}`);
  document.body.textContent = log.join("\n");
}
