"use strict";
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const claims = all(".claim");
const toggles = all("button[aria-pressed]");
const links = all("a[href^='#']");
const nodes = all("#graph a");
const search = byId("search");
const claimOf = (node) => byId(node.getAttribute("href").slice(1));
const namesOf = (claim) => JSON.parse(claim.dataset.names).map((name) => name.toLowerCase());
const termsOf = (input) => input.value.toLowerCase().split(/\s+/).filter(Boolean);

// Filters

const SEARCHED = ":scope > summary, .facts dd:not(.links), .checks tbody th, .arms th, figcaption, .history, .run dd";
const words = new Map();

function wordsOf(claim) {
  if (!words.has(claim)) {
    const parts = all(SEARCHED, claim).map((part) => (part.querySelector(".links") ? part.firstChild : part).textContent);
    words.set(claim, [claim.dataset.words, ...parts].join(" ").toLowerCase());
  }
  return words.get(claim);
}

function pressed(key) {
  return toggles.filter((each) => each.ariaPressed === "true" && each.dataset[key]).map((each) => each.dataset[key]);
}

const shown = () => claims.filter((claim) => !claim.hidden);

function filter() {
  const terms = termsOf(search);
  const [statuses, flags, tag] = [pressed("status"), pressed("flag"), byId("tag").value];
  const attention = byId("attention")?.ariaPressed === "true";
  for (const claim of claims) {
    claim.hidden = !(
      (!statuses.length || statuses.includes(claim.dataset.status)) &&
      (!flags.length || claim.dataset.flags.split(" ").some((flag) => flags.includes(flag))) &&
      (!tag || JSON.parse(claim.dataset.tags).includes(JSON.parse(tag))) &&
      (!attention || claim.classList.contains("attention")) &&
      terms.every((term) => wordsOf(claim).includes(term))
    );
  }
  for (const node of nodes) node.classList.toggle("dim", claimOf(node).hidden);
  const count = shown().length;
  byId("count").textContent = count < claims.length ? `${count} of ${claims.length}` : "";
  byId("nothing").hidden = count > 0 || !claims.length;
  byId("clear").hidden = !(terms.length || statuses.length || flags.length || tag || attention);
  if (count < claims.length) centre(nodes.find((node) => !claimOf(node).hidden));
}

function clear() {
  search.value = byId("tag").value = "";
  for (const toggle of toggles) toggle.ariaPressed = "false";
  filter();
}

for (const toggle of toggles) {
  toggle.addEventListener("click", () => {
    toggle.ariaPressed = String(toggle.ariaPressed !== "true");
    filter();
  });
}
search.addEventListener("input", filter);
byId("tag").addEventListener("change", filter);
byId("clear").addEventListener("click", clear);

// The graph

// Scrolls the graph's own box, and not the page.
function centre(node) {
  if (!node) return;
  const card = node.closest(".card");
  const [inner, outer] = [node.getBoundingClientRect(), card.getBoundingClientRect()];
  card.scrollBy(inner.x - outer.x - (outer.width - inner.width) / 2, inner.y - outer.y - (outer.height - inner.height) / 2);
}

function mark(found) {
  for (const node of nodes) node.classList.toggle("found", found.includes(node));
}

let turn = 0; // Enter goes to the next match

function find() {
  const terms = termsOf(byId("find"));
  const matches = (node) => terms.every((term) => `${namesOf(claimOf(node))} ${node.textContent.toLowerCase()}`.includes(term));
  const isNamed = (node) => namesOf(claimOf(node)).includes(terms.join(" "));
  const found = terms.length ? nodes.filter(matches).sort((a, b) => isNamed(b) - isNamed(a)) : [];
  mark(found);
  centre(found[turn % found.length]);
  const place = found.length ? `${(turn % found.length) + 1} of ${found.length}` : "none";
  byId("found").textContent = terms.length ? place : "";
}

if (nodes.length) {
  byId("finder").hidden = false;
  byId("find").addEventListener("input", () => {
    turn = 0;
    find();
  });
  byId("find").addEventListener("keydown", ({ key }) => {
    if (key !== "Enter") return;
    turn += 1;
    find();
  });
}

// Links, and the way back

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // a bare % was typed
  }
}

function claimNamed(hash) {
  const name = decoded(hash.slice(1)).toLowerCase();
  const find = (wanted) => claims.find((claim) => namesOf(claim).includes(wanted));
  return find(name.replace(/^claim-/, "")) ?? (byId(hash.slice(1)) ? undefined : find(name));
}

function reveal(hash) {
  const node = byId(hash.slice(1));
  if (nodes.includes(node)) {
    mark([node]);
    byId("graph").scrollIntoView();
    centre(node);
    node.focus({ preventScroll: true });
    return;
  }
  const claim = claimNamed(hash);
  if (!claim) return;
  if (claim.hidden) clear();
  claim.open = true;
  claim.firstElementChild.focus({ preventScroll: true });
  claim.scrollIntoView();
}

// The place is kept as that of the link, since claims out of sight have no settled height.
function placeOf(link) {
  return {
    search: search.value,
    tag: byId("tag").value,
    pressed: toggles.map((toggle) => toggle.ariaPressed),
    open: claims.map((claim) => claim.open),
    link: links.indexOf(link),
    top: link.getBoundingClientRect().top,
  };
}

function goBackTo(place) {
  search.value = place.search;
  byId("tag").value = place.tag;
  toggles.forEach((toggle, index) => (toggle.ariaPressed = place.pressed[index]));
  claims.forEach((claim, index) => (claim.open = place.open[index]));
  filter();
  const link = links[place.link];
  if (nodes.includes(link)) centre(link);
  link.focus({ preventScroll: true });
  const scroll = () => scrollBy(0, link.getBoundingClientRect().top - place.top);
  scroll();
  requestAnimationFrame(() => requestAnimationFrame(scroll)); // after the browser's own attempt
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#claim-'], a[href^='#node-']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const hash = link.getAttribute("href");
  history.replaceState(placeOf(link), "");
  history.pushState(null, "", hash);
  reveal(hash);
});
addEventListener("popstate", ({ state }) => (state ? goBackTo(state) : reveal(location.hash)));

// The rest of the controls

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
  if (event.key === "/" && !event.target.matches("input") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "Escape") clear();
});

let openedToPrint = [];
addEventListener("beforeprint", () => {
  const parts = [...shown().flatMap((claim) => [claim, ...all("details", claim)]), ...all("#gate details")];
  openedToPrint = parts.filter((part) => !part.open);
  for (const part of openedToPrint) part.open = true;
});
addEventListener("afterprint", () => {
  for (const part of openedToPrint) part.open = false;
});

byId("controls").hidden = byId("theme").hidden = false;
filter();
reveal(location.hash);
