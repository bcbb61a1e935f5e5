"use strict";
// The page reads in full without this script, which adds filtering and opens a claim that a link names.
const form = document.getElementById("filter");
const claims = [...document.querySelectorAll(".claim")].map((element) => ({
  element,
  group: element.closest(".group"),
  words: element.querySelector(".words").textContent.toLowerCase(),
}));

function filter() {
  const chosen = new FormData(form);
  const words = chosen.get("words").toLowerCase().split(/\s+/);
  const verdicts = chosen.getAll("verdict");
  const source = chosen.get("source");
  const filled = new Set();
  let shown = 0;
  for (const claim of claims) {
    const { element, group } = claim;
    element.hidden = !(
      words.every((word) => claim.words.includes(word)) &&
      (!verdicts.length || verdicts.includes(element.dataset.verdict)) &&
      (!source || source === group.dataset.source) &&
      (!chosen.has("changed") || "changed" in element.dataset)
    );
    if (!element.hidden) {
      shown += 1;
      filled.add(group);
    }
  }
  for (const group of document.querySelectorAll(".group")) group.hidden = !filled.has(group);
  document.getElementById("count").textContent =
    shown < claims.length ? `${shown} of ${claims.length} claims match the filter.` : "";
}

function reveal(hash) {
  const claim = document.getElementById(hash.slice(1));
  if (!claim?.matches(".claim")) return;
  if (claim.hidden) {
    form.reset();
    filter();
  }
  claim.open = true;
  claim.scrollIntoView();
}

if (form) {
  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  // The fields are cleared only after this event.
  form.addEventListener("reset", () => setTimeout(filter));
  document.getElementById("expand").addEventListener("click", ({ target }) => {
    const open = target.textContent === "Expand all";
    for (const { element } of claims) element.open = open;
    target.textContent = open ? "Collapse all" : "Expand all";
  });
  // A click too, because following the same link twice changes no hash.
  document.addEventListener("click", ({ target }) => reveal(target.closest("a")?.hash ?? ""));
  addEventListener("hashchange", () => reveal(location.hash));
  // By then the browser has restored the fields of a page that was reloaded.
  addEventListener("pageshow", () => {
    filter();
    reveal(location.hash);
  });
}
