// Which Python modules of the port can be imported, and what would free the rest.

const obstacles = findings.filter((each) => each.effect === STOPS_IMPORT);

function linkToObstacles(found, changes = {}) {
  return linkToCause(found, { effect: STOPS_IMPORT, folder: "", search: "", ...changes });
}

function moduleView({ modules }) {
  if (!modules.length) return [card("Modules", "No Python module is converted here.")];
  return [stepsToImport(modules), moduleList(modules)];
}

/** Each step takes the cause that holds the most modules that are still stopped. */
function stepsToImport(modules) {
  let stopped = modules.filter((file) => file.causes.length).map((file) => file.causes);
  const unexplained = modules.filter((file) => file.isStopped).length - stopped.length;
  const steps = [{ free: modules.length - unexplained - stopped.length }];
  while (stopped.length && steps.length <= ROWS_AT_ONCE) {
    const holders = [...groupBy(stopped.flat(), (index) => index)];
    const [next] = holders.reduce((best, each) => (each[1].length > best[1].length ? each : best));
    stopped = stopped.map((left) => left.filter((index) => index !== next)).filter((left) => left.length);
    steps.push({ cause: causes[next], free: modules.length - unexplained - stopped.length });
  }
  const byCause = groupBy(obstacles, (each) => each.cause);
  const rowOf = ({ cause, free }) =>
    el(
      "tr",
      cause
        ? el("td", "then settle ", linkToObstacles(byCause.get(cause)), hintOf(cause))
        : el("td", "As converted"),
      el("td.number", byCause.get(cause)?.length ?? ""),
      el("td.wide", bar([["good", free, "can be imported"], ["blocks", modules.length - free, "cannot"]])),
      el("td.number", `${free} of ${modules.length}`),
    );
  return card(
    "The way to a port that imports",
    "Told from the text, without running it. A module is stopped if importing it always needs PyTorch, or uses " +
      "an unsupported name. Code under a condition does not count, and nor does a compiled extension or a package that is not installed.",
    table([el("th", "Step"), el("th.number", "Places"), el("th", "Modules that can be imported"), el("th")], steps, rowOf),
  );
}

function moduleList(modules) {
  const matches = matchesSearch();
  const cause = route.get("cause");
  const rank = (file) => (file.isStopped ? Number(Boolean(file.through)) : 2);
  const dependents = new Map(files.map((file) => [file, 0]));
  for (const file of files) {
    for (let next = file.through; next; next = next.through) dependents.set(next, dependents.get(next) + 1);
  }
  const byFile = groupBy(obstacles, (each) => each.file);
  const shown = modules
    .filter((file) => matches(file.path) && (!cause || file.causes.includes(Number(cause))))
    .sort((a, b) => b.isLibrary - a.isLibrary || rank(a) - rank(b) || dependents.get(b) - dependents.get(a));
  const reason = (file) => {
    if (file.through) return ["it imports ", el("code", file.through.path)];
    if (!byFile.has(file)) return file.isStopped && "it still imports PyTorch";
    const own = groupBy(byFile.get(file), (each) => each.cause).values();
    return [...own].map((found) => el("div", linkToObstacles(found, { file: file.index })));
  };
  const rowOf = (file) =>
    el(
      "tr",
      el("td.narrow", file.isStopped ? label("blocks", "stopped") : label("good", "imports")),
      el("td", file.hasText ? linkToFile(file) : el("code", file.path)),
      el("td", reason(file)),
      el("td.number", dependents.get(file) || ""),
    );
  const heads = [el("th", "State"), el("th", "Module"), el("th", "Stopped by"), el("th.number", "Others that it stops")];
  return card(counted(shown.length, "module"), "Those that stop others come first.", table(heads, shown, rowOf));
}
