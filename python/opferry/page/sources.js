// A file before and after, side by side, with each finding in its place.

const CONTEXT_LINES = 2;
const LONGEST_LINE = 2000;
const LARGEST_ALIGNED = 2500; // Old lines times new lines, of one change.

function sourceView({ found, isNarrowed }) {
  const matches = matchesSearch();
  const open = (own) => own.filter((each) => each.effect < CONVERTED).length;
  const entries = [...groupBy(found, (each) => each.file)].map(([file, own]) => ({
    file, own, effect: worstEffect(own), count: isNarrowed ? own.length : open(own),
  }));
  entries.sort((a, b) => b.file.isLibrary - a.file.isLibrary || a.effect - b.effect || b.count - a.count);
  if (!entries.length) return [card("Files", "Nothing here matches the filters.")];
  const chosen = entries.find((each) => each.file === files[route.get("file")]) ?? entries[0];
  const rowOf = ({ file, effect, count }) => {
    const start = file.path.lastIndexOf("/") + 1;
    const name = el("span", file.path.slice(start), el("small.faint", file.path.slice(0, start)));
    const entry = link({ file: file.index }, "a", el(`span.dot.${TONES[effect]}`), name, el("span.push.faint", count || ""));
    return el("tr", el("td", current(set(entry, { title: effects[effect] }), file === chosen.file)));
  };
  const firstRows = Math.max(ROWS_AT_ONCE, entries.indexOf(chosen) + ROWS_AT_ONCE / 2);
  const list = el("section.files", el("p.faint", `${counted(entries.length, "file")}, the worst first`), table([], entries, rowOf, firstRows));
  const scrolled = document.querySelector(".files")?.scrollTop ?? 0;
  queueMicrotask(() => {
    list.scrollTop = scrolled;
    list.querySelector("[aria-current]").scrollIntoView({ block: "nearest" });
  });
  // A converted use is only marked, unless it was asked for.
  const isAskedFor = (each) => route.get("effect") || (route.get("search") && matches(each.api));
  const explained = chosen.own.filter((each) => each.effect < CONVERTED || isAskedFor(each));
  return [el("div.browser", list, sideBySide(chosen.file, explained))];
}

/** Pairs each old line with the new one that is most like it, keeping their order. */
function aligned(olds, news) {
  if (olds.length * news.length > LARGEST_ALIGNED) {
    return Array.from({ length: Math.max(olds.length, news.length) }, (_, i) => [olds[i], news[i]]);
  }
  const wordsOf = (line) => new Set(line.slice(0, LONGEST_LINE).match(/\w+/g));
  const [oldWords, newWords] = [olds.map(wordsOf), news.map(wordsOf)];
  const likeness = (a, b) => 0.01 + [...a].filter((word) => b.has(word)).length / Math.max(a.size, b.size, 1);
  const best = Array.from({ length: olds.length + 1 }, () => new Array(news.length + 1).fill(0));
  for (let i = olds.length - 1; i >= 0; --i) {
    for (let j = news.length - 1; j >= 0; --j) {
      best[i][j] = Math.max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + likeness(oldWords[i], newWords[j]));
    }
  }
  const pairs = [];
  for (let i = 0, j = 0; i < olds.length || j < news.length; ) {
    if (j < news.length && best[i][j] === best[i][j + 1]) pairs.push([undefined, news[j++]]);
    else if (i < olds.length && best[i][j] === best[i + 1][j]) pairs.push([olds[i++], undefined]);
    else pairs.push([olds[i++], news[j++]]);
  }
  return pairs;
}

/** Each change is [the index of its first line, how many it removes, the lines that it adds]. */
function linePairs({ lines, changes }) {
  const rows = [];
  let [oldNumber, newNumber] = [0, 0];
  const add = (before, after) =>
    rows.push({ before, after, oldNumber: before !== undefined && ++oldNumber, newNumber: after !== undefined && ++newNumber });
  for (const [start, removed, added] of [...changes, [lines.length, 0, []]]) {
    while (oldNumber < start) add(lines[oldNumber], lines[oldNumber]);
    for (const [before, after] of aligned(lines.slice(start, start + removed), added)) add(before, after);
  }
  return rows;
}

function shortened(text) {
  return text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}…` : text;
}

function withMarks(text, found) {
  const parts = [];
  let done = 0;
  for (const { start, end, effect, api, message } of found) {
    if (start < done || end <= start || start >= text.length) continue;
    const mark = set(el(`mark.${TONES[effect]}`, text.slice(start, end)), { title: `${api}: ${message}` });
    parts.push(text.slice(done, start), mark);
    done = end;
  }
  return [...parts, text.slice(done)];
}

function withChangeMarked(before, after) {
  const most = Math.min(before.length, after.length);
  let [same, sameAtEnd] = [0, 0];
  while (same < most && before[same] === after[same]) ++same;
  while (sameAtEnd < most - same && before.at(-1 - sameAtEnd) === after.at(-1 - sameAtEnd)) ++sameAtEnd;
  // Whole words, and whole characters.
  const isInWord = (index) => /[\w\ud800-\udfff]/.test(after[index] ?? "");
  let end = after.length - sameAtEnd;
  while (same > 0 && isInWord(same - 1)) --same;
  while (isInWord(end)) ++end;
  return [after.slice(0, same), el("ins", after.slice(same, end)), after.slice(end)];
}

/** Findings of a line that say the same are shown once. */
function findingCards(found) {
  return [...groupBy(found, (each) => `${each.api}\n${each.message}`).values()].slice(0, ROWS_AT_ONCE).map((same) => {
    const { effect, api, code, message } = same[0];
    return el(
      `div.finding.${TONES[effect]}`,
      el("b", effects[effect]), " ", el("code", api), el("span.faint", same.length > 1 && ` ×${same.length}`, ` [${code}]`),
      el("div", message),
      hintOf(same[0]),
    );
  });
}

/** The rows that `isWanted` with their context, and a gap in place of each run of the others. */
function withGaps(rows, isWanted) {
  const isShown = new Array(rows.length).fill(false);
  rows.forEach((row, i) => isWanted(row) && isShown.fill(true, Math.max(i - CONTEXT_LINES, 0), i + CONTEXT_LINES + 1));
  const items = [];
  rows.forEach((row, i) => {
    if (isShown[i]) items.push(row);
    else if (i > 0 && !isShown[i - 1]) items.at(-1).hidden.push(row);
    else items.push({ hidden: [row] });
  });
  return items;
}

function sideBySide(file, explained) {
  const text = file.hasText ? dataOf(`text-${file.index}`) : { lines: [], changes: [] };
  const byLine = (found) => groupBy(found, (each) => (each.line <= text.lines.length ? each.line : 0));
  const [marks, cards] = [byLine(findings.filter((each) => each.file === file)), byLine(explained)];
  const wholeRow = (name, content) => el(name, set(el("td", content), { colSpan: 4 }));
  const rowsOf = (row) => {
    if (row.hidden) {
      const gap = wholeRow("tr.gap", el("button", counted(row.hidden.length, "more line")));
      const [now, later] = [row.hidden.slice(0, 10 * ROWS_AT_ONCE), row.hidden.slice(10 * ROWS_AT_ONCE)];
      return set(gap, { onclick: () => gap.replaceWith(...[...now, ...(later.length ? [{ hidden: later }] : [])].flatMap(rowsOf)) });
    }
    const isChanged = row.before !== row.after;
    const [before, after] = [shortened(row.before ?? ""), shortened(row.after ?? "")];
    const line = el(
      "tr",
      el("td.line-number", row.oldNumber && String(row.oldNumber)),
      el(isChanged ? "td.text.old" : "td.text", withMarks(before, marks.get(row.oldNumber) ?? [])),
      el("td.line-number", row.newNumber && String(row.newNumber)),
      el(isChanged ? "td.text.new" : "td.text", isChanged && row.oldNumber ? withChangeMarked(before, after) : after),
    );
    return cards.has(row.oldNumber) ? [line, wholeRow("tr", findingCards(cards.get(row.oldNumber)))] : line;
  };
  const extents = {
    findings: ["Findings", (row) => cards.has(row.oldNumber)],
    changes: ["All changes", (row) => row.before !== row.after || marks.has(row.oldNumber)],
    whole: ["Whole file", () => true],
  };
  const asked = Object.hasOwn(extents, route.get("lines")) ? route.get("lines") : "findings";
  const extent = asked === "findings" && !explained.length ? "changes" : asked;
  const choices = Object.entries(extents).map(([key, [name]]) => current(link({ lines: key }, "a.chip", name), key === extent));
  const heads = [el("th.line-number"), el("th", "Before"), el("th.line-number"), el("th", "After")];
  const items = withGaps(linePairs(text), extents[extent][1]);
  return el(
    "section",
    el("div.row", el("h2", file.path), el("span.push"), choices),
    file.isStopped && el("p", label("blocks", "It cannot be imported"), file.through && [", since it imports ", el("code", file.through.path)]),
    !file.hasText && el("p.faint", "Its text is not in this page: it is very large, or no text file."),
    findingCards(cards.get(0) ?? []),
    items.length > 0 && set(table(heads, items, rowsOf, 2 * ROWS_AT_ONCE), { className: "source" }),
  );
}
