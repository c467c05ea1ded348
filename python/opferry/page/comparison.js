// The page of `opferry compare`. Its data is the JSON report, with the project's name.

const VERDICTS = new Map([
  ["different", ["blocks", "Different"]],
  ["not_compared", ["open", "Not compared"]],
  ["same", ["good", "The same"]],
]);
const SMALLEST_EXPONENT = -12;
const PERCENT_FOR_A_POWER = 7; // Of the scale's width. Exact results stand at its left end.

const report = dataOf("report");
const differenceOf = new Map(report.differences.map((each) => [each.call, each]));

function sizeOf(error) {
  if (error === 0) return "exact";
  if (error === Infinity) return "infinite";
  return typeof error === "number" ? error.toExponential(1) : "–";
}

/** A call that differs in its dtype or by an exception has no size of error. JSON has no infinity. */
function errorOf(call) {
  const difference = differenceOf.get(call.id);
  if (difference?.error) return call.error ?? Infinity;
  return difference ? call.error || null : call.error;
}

function largestError(calls) {
  const errors = calls.map(errorOf).filter((error) => error !== null);
  return errors.length ? errors.reduce((a, b) => Math.max(a, b)) : null;
}

function placeOnScale(error) {
  const powers = error === 0 ? 0 : 2 + Math.max(Math.log10(error) - SMALLEST_EXPONENT, -1);
  return { left: `${Math.min(Math.round(PERCENT_FOR_A_POWER * powers), 100)}%` };
}

function scaleHead() {
  const ticks = [0, 1e-12, 1e-8, 1e-4, 1].map((each) =>
    styled(el("span", each === 0 ? "exact" : each === 1 ? "1" : each.toExponential()), placeOnScale(each)));
  return el("th.wide", el("div.scale", ticks));
}

function errorsOnScale(calls) {
  const sized = calls.filter((call) => errorOf(call) !== null);
  const spots = groupBy(sized, (call) => `${call.verdict} ${placeOnScale(errorOf(call)).left}`);
  const spot = (same) => {
    const title = `${counted(same.length, "call")}: ${sizeOf(largestError(same))}`;
    return set(styled(el(`i.${VERDICTS.get(same[0].verdict)[0]}`), placeOnScale(errorOf(same[0]))), { title });
  };
  return el("td.wide", el("div.scale", [...spots.values()].map(spot)));
}

function place({ file, line }) {
  return file ? el("code", `${file}:${line}`) : "its source was not found";
}

function comparisonTiles() {
  const { calls, same, different, not_compared: notCompared } = report.summary;
  const culprits = new Set(report.differences.filter((each) => each.is_innermost).map((each) => each.function));
  const largest = largestError(report.calls.filter((call) => call.verdict === "same"));
  return el(
    "div.tiles",
    tile(different ? "blocks" : "good", counted(different, "call"), "different", different ? `starting in ${counted(culprits.size, "function")}` : ""),
    tile("good", `${same} of ${calls}`, "calls the same", `largest error: ${sizeOf(largest)}`),
    tile(notCompared ? "open" : "good", counted(notCompared, "call"), "not compared", report.passed_over ? `${withCommas(report.passed_over)} more were repeats or not sampled` : ""),
    tile(report.never_called.length ? "open" : "good", counted(report.never_called.length, "function"), "of the port never called", ""),
  );
}

function firstDifferences(calls) {
  const ids = new Set(calls.map((call) => call.id));
  const innermost = report.differences.filter((each, index) => (each.is_innermost || index === 0) && ids.has(each.call));
  const rowOf = (same) => {
    const [first] = same;
    return el("tr", el("td", el(
      "div.finding.difference.blocks",
      el("b", el("code", first.function)), ` differs (${first.kind}), in ${counted(same.length, "call")}`,
      [first.message, ...first.more.slice(0, 2)].map((message) => el("div", message)),
      el("div.faint", "Arguments: ", el("code", first.arguments || "none"), first.variant && ` (varied: ${first.variant})`),
      el("div.faint", "Original: ", place(first.original), " Port: ", place(first)),
      first.script && el("div.faint", "Reproduce: ", el("code", first.script)),
    )));
  };
  const groups = [...groupBy(innermost, (each) => each.function).values()];
  return groups.length > 0 && card("Mend these first", "No call inside them differs, so the fault is their own.", table([], groups, rowOf));
}

function callTable(calls) {
  const rowOf = (call) =>
    el(
      "tr",
      el("td.narrow", label(...VERDICTS.get(call.verdict))),
      el("td", el("code", `(${call.arguments})`), call.variant && ` varied: ${call.variant}`, call.raises && " raises",
        el("div.faint", call.reason || differenceOf.get(call.id)?.message)),
      el("td.number", sizeOf(errorOf(call))),
    );
  const heads = [el("th", "Verdict"), el("th", "Arguments"), el("th.number", "Error")];
  return table(heads, [...calls].sort((a, b) => differenceOf.has(b.id) - differenceOf.has(a.id) || b.error - a.error), rowOf);
}

function functionTable(calls) {
  const entries = [...groupBy(calls, (call) => call.function)].map(([name, own]) => {
    const byVerdict = groupBy(own, (call) => call.verdict);
    return { name, own, error: largestError(own), counts: [...VERDICTS.keys()].map((key) => byVerdict.get(key)?.length ?? 0) };
  });
  entries.sort((a, b) => Math.sign(b.counts[0]) - Math.sign(a.counts[0]) || (b.error ?? -1) - (a.error ?? -1) || 0);
  const heads = [el("th", "Function"), scaleHead(), el("th.number", "Largest error")];
  heads.push(...[...VERDICTS.values()].map(([, name]) => el("th.number", name)));
  const rowOf = ({ name, own, error, counts }) => {
    const twisty = set(el("button.twisty", "▸"), { ariaLabel: `The calls of ${name}` });
    const row = el("tr", el("td", twisty, el("code", name)), errorsOnScale(own), el("td.number", sizeOf(error)),
      counts.map((count) => el("td.number", count || "–")));
    let details = null;
    twisty.onclick = () => {
      details?.remove();
      details = details ? null : el("tr", set(el("td.calls", callTable(own)), { colSpan: heads.length }));
      if (details) row.after(details);
      twisty.textContent = details ? "▾" : "▸";
    };
    return row;
  };
  return card(
    `${counted(calls.length, "call")} of ${counted(entries.length, "function")}`,
    "A call's error is its largest difference, divided by the largest value of that tensor. Open a function to see each call.",
    table(heads, entries, rowOf, 30),
  );
}

function reasons(calls) {
  const groups = [...groupBy(calls.filter((call) => call.reason), (call) => call.reason)];
  groups.sort(([, a], [, b]) => b.length - a.length);
  const rowOf = ([reason, own]) => {
    const names = [...new Set(own.map((call) => call.function))];
    const listed = names.slice(0, 5).join(", ") + (names.length > 5 ? ` and ${names.length - 5} more` : "");
    return el("tr", el("td.number", own.length), el("td", reason, el("div.faint", el("code", listed))));
  };
  return groups.length > 0 && card("Why calls were not compared", "", table([el("th.number", "Calls"), el("th", "Reason")], groups, rowOf));
}

function neverCalled(matches) {
  const found = report.never_called.filter((each) => matches(each.function, each.file));
  const rowOf = (each) => el("tr", el("td", el("code", each.function)), el("td.faint", place(each)));
  return found.length > 0 && !route.get("verdict") &&
    card(`${counted(found.length, "function")} never called`, "The comparison says nothing about these.", table([], found, rowOf, 20));
}

startPage(report.name, "the port against its original", "Search functions and reasons", () => {
  const matches = matchesSearch();
  const searched = report.calls.filter((call) => matches(call.function, call.reason, call.arguments));
  const calls = searched.filter((call) => [call.verdict, ""].includes(route.get("verdict")));
  const count = (verdict) => searched.filter((call) => call.verdict === verdict).length;
  return {
    tabs: [],
    filters: [...VERDICTS].map(([key, look]) => chip("verdict", key, label(...look), " ", el("b", count(key)))),
    content: [comparisonTiles(), firstDifferences(calls), functionTable(calls), reasons(calls), neverCalled(matches)],
  };
});
