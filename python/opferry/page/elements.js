// What both pages are made of. Whatever comes from a project goes in as a text node, never as markup.

const ROWS_AT_ONCE = 100;
// Control characters, and those that reorder text. Each becomes one character, so columns hold.
const UNPRINTABLE = /[\0-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069]/g;

/** Unlike toLocaleString, this needs no locale to be loaded. */
function withCommas(count) {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

function dataOf(id) {
  return JSON.parse(document.getElementById(id).textContent);
}

/** `name` is a tag with its classes, such as "td.number". Falsy children but 0 are left out. */
function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const child of children.flat(2)) {
    if (child instanceof Node) element.append(child);
    else if (typeof child === "number") element.append(withCommas(child));
    else if (child) element.append(child.replace(UNPRINTABLE, "\ufffd"));
  }
  return element;
}

function set(element, properties) {
  return Object.assign(element, properties);
}

function styled(element, style) {
  Object.assign(element.style, style);
  return element;
}

function counted(count, noun) {
  return `${withCommas(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function label(tone, text) {
  return el("span.label", el(`span.dot.${tone}`), text);
}

function tile(tone, figure, meaning, detail) {
  return el(`section.${tone}`, el("strong", figure), meaning, el("div.faint", detail));
}

function card(title, explanation, ...content) {
  return el("section", el("h2", title), explanation && el("p.faint", explanation), content);
}

/** `parts` are [tone, size, title]. The whole takes `share` of the room. */
function bar(parts, share = 1) {
  const piece = ([tone, size, title]) => set(styled(el(`span.${tone}`), { flex: size }), { title });
  const pieces = parts.filter(([, size]) => size > 0).map(piece);
  return styled(el("div.bar", pieces), { width: `${100 * share}%` });
}

/** Rows are made only when they are asked for, so that a long table costs what a short one does. */
function table(heads, items, rowOf, rowsAtOnce = ROWS_AT_ONCE) {
  if (!items.length) return el("p.faint", "Nothing here matches the filters.");
  const body = el("tbody");
  const more = el("button");
  const foot = el("tfoot", el("tr", set(el("td", more), { colSpan: heads.length || 1 })));
  let shown = 0;
  more.onclick = () => {
    body.append(...items.slice(shown, (shown += rowsAtOnce)).flatMap(rowOf));
    more.textContent = `Show more (${withCommas(items.length - shown)} left)`;
    if (shown >= items.length) foot.remove();
  };
  const whole = el("table", heads.length > 0 && el("thead", el("tr", heads)), body, foot);
  more.onclick();
  return whole;
}

// The address holds the view and the filters, so that Back works and a link can be passed on.
const route = {
  get: (key) => new URLSearchParams(location.hash.slice(1)).get(key) ?? "",
  with(changes) {
    const parameters = new URLSearchParams(location.hash.slice(1));
    for (const [key, value] of Object.entries(changes)) {
      if (value === "") parameters.delete(key);
      else parameters.set(key, value);
    }
    return `#${parameters}`;
  },
};

function link(changes, name, ...children) {
  return set(el(name, ...children), { href: route.with(changes) });
}

function current(element, isCurrent) {
  if (isCurrent) element.setAttribute("aria-current", "true");
  return element;
}

/** A filter that one click turns on, and the next off. */
function chip(key, value, ...children) {
  const isOn = route.get(key) === String(value);
  return current(link({ [key]: isOn ? "" : value }, "a.chip", ...children), isOn);
}

function matchesSearch() {
  const wanted = route.get("search").toLowerCase();
  return (...texts) => !wanted || texts.some((text) => text.toLowerCase().includes(wanted));
}

/** `render` gives the `tabs`, the `filters` and the `content` for the present address. */
function startPage(title, subtitle, placeholder, render) {
  const [tabs, filters] = [el("nav"), el("div.row")];
  const search = set(el("input.push"), { type: "search", placeholder, ariaLabel: placeholder });
  document.title = `${title}: opferry`;
  document
    .querySelector("header")
    .append(el("div.row", el("h1", title), el("span.faint", subtitle), tabs, search), filters);
  let view = route.get("view");
  const draw = () => {
    const page = render();
    if (search.value !== route.get("search")) search.value = route.get("search");
    tabs.replaceChildren(...page.tabs);
    filters.replaceChildren(...page.filters.filter(Boolean));
    document.querySelector("main").replaceChildren(...page.content.filter(Boolean));
    if (view !== route.get("view") || page.startsAtTop) scrollTo(0, 0);
    view = route.get("view");
  };
  search.oninput = () => location.replace(route.with({ search: search.value }));
  addEventListener("hashchange", draw);
  draw();
}
