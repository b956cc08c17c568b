"use strict";
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const claims = all(".claim");
const toggles = all("button[aria-pressed]");
const search = byId("search");
const words = new Map();

function wordsOf(claim) {
  if (!words.has(claim)) {
    const parts = all("summary, .facts dd, .checks tbody th", claim).filter((part) => !part.querySelector(".link"));
    words.set(claim, parts.map((part) => part.textContent).join(" ").toLowerCase());
  }
  return words.get(claim);
}

function pressed(key) {
  return toggles.filter((each) => each.ariaPressed === "true" && each.dataset[key]).map((each) => each.dataset[key]);
}

const shown = () => claims.filter((claim) => !claim.hidden);

function filter() {
  const terms = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const [statuses, flags, tag] = [pressed("status"), pressed("flag"), byId("tag").value];
  for (const claim of claims) {
    claim.hidden = !(
      (!statuses.length || statuses.includes(claim.dataset.status)) &&
      (!flags.length || claim.dataset.flags.split(" ").some((flag) => flags.includes(flag))) &&
      (!tag || JSON.parse(claim.dataset.tags).includes(JSON.parse(tag))) &&
      terms.every((term) => wordsOf(claim).includes(term))
    );
  }
  const count = shown().length;
  byId("count").textContent = count < claims.length ? `${count} of ${claims.length}` : "";
  byId("nothing").hidden = count > 0 || !claims.length;
}

function clear() {
  search.value = byId("tag").value = "";
  for (const toggle of toggles) toggle.ariaPressed = "false";
  filter();
}

function reveal(hash) {
  const claim = byId(hash.slice(1));
  if (!claims.includes(claim)) return;
  if (claim.hidden) clear();
  claim.open = true;
  claim.firstElementChild.focus({ preventScroll: true });
  claim.scrollIntoView();
}

for (const toggle of toggles) {
  toggle.addEventListener("click", () => {
    toggle.ariaPressed = String(toggle.ariaPressed !== "true");
    filter();
  });
}
search.addEventListener("input", filter);
byId("tag").addEventListener("change", filter);
byId("clear").addEventListener("click", () => {
  clear();
  search.focus();
});
byId("expand").addEventListener("click", ({ target }) => {
  const open = target.textContent === "Open all";
  for (const claim of open ? shown() : claims) claim.open = open;
  target.textContent = open ? "Close all" : "Open all";
});
byId("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "Escape") clear();
});
// A second click on one link changes no hash.
addEventListener("click", ({ target }) => reveal(target.closest("a")?.getAttribute("href") ?? ""));
addEventListener("hashchange", () => reveal(location.hash));

let openedToPrint = [];
addEventListener("beforeprint", () => {
  openedToPrint = shown().filter((claim) => !claim.open);
  for (const claim of openedToPrint) claim.open = true;
});
addEventListener("afterprint", () => {
  for (const claim of openedToPrint) claim.open = false;
});

byId("controls").hidden = byId("theme").hidden = false;
filter();
reveal(location.hash);
