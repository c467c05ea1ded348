// The page of `opferry convert` and `opferry check`.

const VIEWS = new Map([
  ["", ["Overview", overview]],
  ["modules", ["Modules", moduleView]],
  ["files", ["Files", sourceView]],
]);

function filtersFor({ searched }) {
  const byEffect = [...groupBy(searched, (each) => each.effect)].sort(([a], [b]) => a - b);
  const [folder, cause, effect] = ["folder", "cause", "effect"].map(route.get);
  const ofCause = cause ? findings.filter((each) => each.cause?.index === Number(cause)) : [];
  const hasBoth = new Set(files.map((file) => file.isLibrary)).size > 1;
  if (effect && effects[Number(effect)] && !byEffect.some(([each]) => each === Number(effect))) byEffect.push([Number(effect), []]);
  return [
    hasBoth && chip("part", "library", "Library"),
    hasBoth && chip("part", "beside", "Tests and examples"),
    ...byEffect.map(([each, found]) => chip("effect", each, effectLabel(each), " ", el("b", found.length))),
    folder && chip("folder", folder, `${folder}/ ✕`),
    cause && chip("cause", cause, `${namesIn(ofCause, 1)} ✕`),
  ];
}

startPage(project.name, `opferry ${project.version}, to ${project.target}`, "Search files, APIs and messages", () => {
  const view = VIEWS.has(route.get("view")) ? route.get("view") : "";
  const selected = selection();
  return {
    tabs: [...VIEWS].map(([key, [name]]) => current(link({ view: key }, "a", name), key === view)),
    filters: filtersFor(selected),
    content: VIEWS.get(view)[1](selected),
    startsAtTop: view === "files",
  };
});
