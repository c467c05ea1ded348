// A conversion's facts, as lib/report/page.cpp writes them, and the part that the filters select.

// By the position of each in the enum Effect.
const TONES = ["blocks", "blocks", "blocks", "blocks", "fails", "differs", "open", "open", "open", "good"];
const [STOPS_BUILD, STOPS_IMPORT, FAILS_WHEN_RUN, CHANGES_RESULT, CONVERTED] = [2, 3, 4, 5, 9];
const GRADES = [
  ["blocks", "cannot be analysed, built or imported"],
  ["fails", "fails when run"],
  ["differs", "can change a result"],
  ["open", "another caveat"],
  ["good", "converted"],
];

const project = dataOf("project");
const { effects, files, causes } = project;
files.forEach((file, index) => Object.assign(file, { index, through: files[file.through] }));
causes.forEach((cause, index) => Object.assign(cause, { index }));
const findings = project.findings.map(([file, line, start, end, effect, cause, ...texts]) => {
  const [api, code, message, hint] = texts.map((index) => project.texts[index]);
  return { file: files[file], line, start, end, effect, cause: causes[cause], api, code, message, hint };
});

function worstEffect(found) {
  return found.reduce((worst, each) => Math.min(worst, each.effect), CONVERTED);
}

function effectLabel(effect) {
  return label(TONES[effect], effects[effect]);
}

function hintOf({ hint }) {
  return hint && el("div.faint.hint", `Hint: ${hint}`);
}

function countTones(tones) {
  const groups = groupBy(tones, (tone) => tone);
  return GRADES.map(([tone, meaning]) => [tone, groups.get(tone)?.length ?? 0, meaning]);
}

/** `inScope` minds the part and the folder, `searched` the cause and the search too. */
function selection() {
  const [part, folder, effect, cause] = ["part", "folder", "effect", "cause"].map(route.get);
  const matches = matchesSearch();
  const holds = (file) =>
    (!part || file.isLibrary === (part === "library")) && (!folder || file.path.startsWith(`${folder}/`));
  const inScope = findings.filter((each) => holds(each.file));
  const searched = inScope.filter(
    (each) => (!cause || each.cause?.index === Number(cause)) && matches(each.file.path, each.api, each.message, each.code),
  );
  return {
    inScope,
    searched,
    found: effect ? searched.filter((each) => each.effect === Number(effect)) : searched,
    modules: files.filter((file) => file.isModule && holds(file)),
    isNarrowed: Boolean(effect || cause || route.get("search")),
  };
}

/** The commonest APIs among findings. */
function namesIn(found, most = 3) {
  const names = [...groupBy(found, (each) => each.api || each.code)].sort(([, a], [, b]) => b.length - a.length);
  const more = names.length - most;
  return names.slice(0, most).map(([name]) => name).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** To the places of `found`, which all have one cause. */
function linkToCause(found, changes = {}) {
  return link({ view: "files", cause: found[0].cause.index, file: "", ...changes }, "a", el("code", namesIn(found)));
}

function linkToFile(file) {
  return link({ view: "files", file: file.index, cause: "", effect: "", search: "" }, "a", el("code", file.path));
}
