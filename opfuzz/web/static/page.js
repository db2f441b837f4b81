// The pages work without this. It adds copying, keys, ticking and drafts, and keeps a page up to date.
const REFRESH_MS = 3000;
const all = (selector) => [...document.querySelectorAll(selector)];

for (const button of all("[data-copy]")) {
  button.addEventListener("click", async () => {
    const source = document.getElementById(button.dataset.copy);
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      // Plain HTTP on another host has no clipboard.
      source.closest("details").open = true;
      getSelection().selectAllChildren(source);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}

// A browser opens a link to a local file, whatever its `download` says.
for (const link of location.protocol === "file:" ? all("[data-download]") : []) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const href = URL.createObjectURL(new Blob([document.getElementById(link.dataset.download).textContent]));
    Object.assign(document.createElement("a"), { href, download: link.download }).click();
  });
}

// A page that Back brings out of the browser's memory may show what was true before a triage.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// A finding's neighbours are those of the list that led to it, even once it has left that list.
const lines = all("a[data-finding]").map((link) => link.href);
if (lines.length) {
  const [before, after] = ["prev", "next"].map((rel) => document.querySelector(`.pager [rel=${rel}]`)?.href);
  sessionStorage.list = JSON.stringify([before ?? location.href, ...lines, after ?? location.href]);
} else {
  const list = JSON.parse(sessionStorage.list ?? "[]");
  const place = list.indexOf(location.href.split(/[?#]/)[0], 1);
  for (const link of place > 0 ? all("[data-step]") : []) {
    Object.assign(link, { href: list[place + Number(link.dataset.step)], hidden: false });
  }
}

addEventListener("keydown", (event) => {
  if (!(event.target.closest("input:not([type=checkbox]), select, textarea") || event.ctrlKey || event.metaKey || event.altKey)) {
    const link = all("[aria-keyshortcuts]").find((each) => !each.hidden && each.ariaKeyShortcuts === event.key);
    if (link) event.preventDefault();
    link?.click();
  }
});

for (const link of all("[data-focus]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    document.querySelector(`${link.hash} [name=status]`).focus();
  });
}

// The map has a thousand links. It is one stop for Tab, and the arrows move within it.
for (const map of all("[data-arrows]")) {
  const links = [...map.querySelectorAll("a")];
  const rowStarts = links.filter((link) => link === link.closest("tr").querySelector("a"));
  links.forEach((link, place) => (link.tabIndex = place ? -1 : 0));
  map.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    const byRows = event.key === "ArrowUp" || event.key === "ArrowDown";
    const [among, from] = byRows ? [rowStarts, event.target.closest("tr").querySelector("a")] : [links, event.target];
    const next = among[among.indexOf(from) + step];
    if (!next) return;
    event.preventDefault();
    map.querySelector("[tabindex='0']").tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  });
}

// What is typed or ticked stays in this tab until it is saved. It is kept with how the findings were at the time, so a
// colleague's later change is a conflict. Once the server has shown an error, the page as it is now has been seen.
if (sessionStorage.sent && document.querySelector("[data-saved]")) sessionStorage.removeItem(sessionStorage.sent);
sessionStorage.removeItem("sent");
for (const form of all("[data-draft]")) {
  const key = `draft ${form.action}`;
  const fields = [...form.elements].filter((field) => field.name && field.type !== "hidden");
  const asSeen = [...form.querySelectorAll("[data-as-seen]")];
  const nameOf = (field) => field.dataset.seen ?? field.name;
  const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);
  const wasRefused = document.querySelector("[role=alert]");
  const served = new Map(wasRefused ? [] : fields.map((field) => [field, valueOf(field)]));
  const { typed = {}, seen = [] } = wasRefused ? {} : JSON.parse(sessionStorage[key] ?? "{}");
  for (const field of fields) {
    if (nameOf(field) in typed) field[field.type === "checkbox" ? "checked" : "value"] = typed[nameOf(field)];
  }
  if (Object.keys(typed).length) seen.forEach((value, place) => (asSeen[place].value = value));
  const lost = Object.keys(typed).filter((name) => name.includes(":") && !fields.map(nameOf).includes(name));
  if (lost.length) {
    const lines = lost.map((name) => `#${name.split(":")[0]}`).join(", ");
    Object.assign(form.querySelector("[data-lost]"), { textContent: `No longer ticked, since they have changed: ${lines}.`, hidden: false });
  }
  const keep = () => {
    const changed = fields.filter((field) => valueOf(field) !== (served.get(field) ?? (field.type === "checkbox" ? false : "")));
    const kept = Object.fromEntries(changed.map((field) => [nameOf(field), valueOf(field)]));
    sessionStorage[key] = JSON.stringify({ typed: kept, seen: asSeen.map((field) => field.value) });
  };
  if (wasRefused) keep();
  for (const type of ["input", "change"]) form.addEventListener(type, keep);
  form.addEventListener("submit", () => (sessionStorage.sent = key));
}

// Whoever ticks a line means the ticked ones, also where all that match were on offer.
for (const box of all("[data-tick-all], [name=line]")) {
  box.addEventListener("change", () => {
    if (!box.name) all("[name=line]").forEach((each) => (each.checked = box.checked));
    box.form.scope.value = "ticked";
  });
}

// Changes only what differs, so that focus, selection, open details and half-made choices stay.
function morph(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) return old.nodeValue === fresh.nodeValue || (old.nodeValue = fresh.nodeValue);
  if (old.isEqualNode(fresh)) return;
  for (const { name } of [...old.attributes]) if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const [had, wanted] = [[...old.childNodes], [...fresh.childNodes]];
  wanted.forEach((child, place) => (had[place] ? morph(had[place], child) : old.append(child)));
  had.slice(wanted.length).forEach((child) => child.remove());
}

async function refresh() {
  const main = document.querySelector("main");
  if (!document.hidden) {
    const response = await fetch(location.href).catch(() => null);
    const html = response?.ok ? await response.text().catch(() => null) : null;
    main.classList.toggle("stale", html === null);
    if (html !== null) show(new DOMParser().parseFromString(html, "text/html"));
  }
  if ("refreshes" in main.dataset) setTimeout(refresh, REFRESH_MS);
}

function show(page) {
  const focused = document.activeElement;
  const [href, text] = [focused.getAttribute("href"), focused.textContent];
  for (const part of ["main", "footer"]) morph(document.querySelector(part), page.querySelector(part));
  if (href && (document.activeElement !== focused || focused.getAttribute("href") !== href)) {
    const same = all("main a").filter((link) => link.getAttribute("href") === href); // it has moved
    (same.find((link) => link.textContent === text) ?? same[0])?.focus({ preventScroll: true });
  }
}

if (document.querySelector("main[data-refreshes]")) setTimeout(refresh, REFRESH_MS);
