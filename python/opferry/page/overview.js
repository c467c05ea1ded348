// The first view: how far the port is, where the work lies, and what causes it.

const FOLDERS_AT_FIRST = 12;
const toggledFolders = new Set();

function overview(selected) {
  return [tiles(selected), readinessByFolder(selected), causesOf(selected), notes()];
}

function tiles({ inScope, modules }) {
  const spread = (found) => {
    const count = (key) => new Set(found.map((each) => each[key])).size;
    return [counted(count("cause"), "cause"), `${counted(found.length, "place")} in ${counted(count("file"), "file")}`];
  };
  const tileOf = (tone, found, meaning) => {
    const [figure, detail] = spread(found);
    return tile(found.length ? tone : "good", figure, meaning, detail);
  };
  const toPort = inScope.filter((each) => each.effect <= FAILS_WHEN_RUN);
  const toReview = inScope.filter((each) => each.effect === CHANGES_RESULT);
  const plain = inScope.filter((each) => each.effect === CONVERTED).length;
  const stopped = modules.filter((file) => file.isStopped).length;
  const inBuild = toPort.some((each) => each.effect === STOPS_BUILD);
  return el(
    "div.tiles",
    tile("good", `${inScope.length ? Math.floor((1000 * plain) / inScope.length) / 10 : 100}%`,
      "converted with no caveat", `${withCommas(plain)} of ${counted(inScope.length, "finding")}`),
    modules.length > 0 &&
      tile(stopped ? "blocks" : "good", `${modules.length - stopped} of ${modules.length}`,
        "Python modules can be imported",
        inBuild ? "if what they need is built" : "as far as their text shows"),
    tileOf(worstEffect(toPort) <= STOPS_IMPORT ? "blocks" : "fails", toPort, "to settle by hand"),
    tileOf("differs", toReview, "to review: a result can change"),
  );
}

/** A folder that holds only one other folder is joined with it. */
function folderTree(byFile, modules) {
  const make = (path) => ({ path, children: new Map(), tones: [], toPort: 0, toReview: 0, modules: 0, stopped: 0 });
  const root = make("");
  const foldersAbove = (file) =>
    file.path.split("/").slice(0, -1).reduce((chain, name) => {
      const parent = chain.at(-1);
      if (!parent.children.has(name)) parent.children.set(name, make(parent.path ? `${parent.path}/${name}` : name));
      return [...chain, parent.children.get(name)];
    }, [root]);
  for (const [file, found] of byFile) {
    const tone = TONES[worstEffect(found)];
    const toPort = found.filter((each) => each.effect <= FAILS_WHEN_RUN).length;
    const toReview = found.filter((each) => each.effect === CHANGES_RESULT).length;
    for (const folder of foldersAbove(file)) {
      folder.tones.push(tone);
      folder.toPort += toPort;
      folder.toReview += toReview;
    }
  }
  for (const file of modules) {
    for (const folder of foldersAbove(file)) {
      folder.modules += 1;
      folder.stopped += file.isStopped;
    }
  }
  const settle = (folder) => {
    const children = [...folder.children.values()].filter((child) => child.tones.length).map(settle);
    if (children.length === 1 && children[0].tones.length === folder.tones.length) return children[0];
    children.sort((a, b) => b.toPort - a.toPort || b.tones.length - a.tones.length);
    return Object.assign(folder, { children });
  };
  return settle(root);
}

/** The root, and then the folders with the most work, for as long as the picture stays short. */
function foldersOpenAtFirst(root) {
  const open = new Set([root]);
  const closed = [...root.children];
  for (let rows = closed.length; rows < FOLDERS_AT_FIRST && closed.length; ) {
    closed.sort((a, b) => a.toPort - b.toPort || a.tones.length - b.tones.length);
    const next = closed.pop();
    if (rows + next.children.length > 2 * FOLDERS_AT_FIRST) continue;
    open.add(next);
    closed.push(...next.children);
    rows += next.children.length;
  }
  return open;
}

function readinessByFolder(selected) {
  const root = folderTree(groupBy(selected.found, (each) => each.file), selected.modules);
  const atFirst = foldersOpenAtFirst(root);
  const isOpen = (folder) => atFirst.has(folder) !== toggledFolders.has(folder.path);
  const visible = (folder, parent, depth) => [
    { folder, depth, name: folder.path.slice(parent?.path ? parent.path.length + 1 : 0) || project.name },
    ...(isOpen(folder) ? folder.children.flatMap((child) => visible(child, folder, depth + 1)) : []),
  ];
  const rowOf = ({ folder, depth, name }) => {
    const twisty = set(el("button.twisty", isOpen(folder) ? "▾" : "▸"), {
      disabled: !folder.children.length,
      ariaLabel: `Open or close ${name}`,
      onclick() {
        if (!toggledFolders.delete(folder.path)) toggledFolders.add(folder.path);
        section.replaceWith(readinessByFolder(selected));
      },
    });
    const parts = countTones(folder.tones).map(([tone, count, meaning]) => [tone, count, `${counted(count, "file")}: ${meaning}`]);
    const target = link({ view: "files", folder: folder.path, file: "" }, "a", el("code", `${name}/`));
    return el(
      "tr",
      styled(el("td", twisty, target), { paddingLeft: `${18 * depth}px` }),
      el("td.wide", bar(parts)),
      [folder.tones.length, folder.toPort || "–", folder.toReview || "–"].map((count) => el("td.number", count)),
      el("td.number", folder.modules ? `${folder.modules - folder.stopped} of ${folder.modules}` : "–"),
    );
  };
  const heads = [el("th", "Folder"), el("th", "Files, by their worst finding")];
  heads.push(...["Files", "Places to settle", "To review", "Modules that import"].map((text) => el("th.number", text)));
  const section = card(
    "Readiness by folder",
    el("span.row", GRADES.map(([tone, meaning]) => label(tone, meaning))),
    table(heads, root.tones.length ? visible(root, null, 0) : [], rowOf),
  );
  return section;
}

function causesOf({ found, modules }) {
  const stoppedBy = groupBy(modules.flatMap((file) => file.causes), (index) => index);
  const rows = [...groupBy(found.filter((each) => each.cause), (each) => each.cause)].map(([cause, own]) => {
    const inLibrary = own.filter((each) => each.file.isLibrary);
    return { cause, own, inLibrary, effect: worstEffect(inLibrary.length ? inLibrary : own) };
  });
  const isByCount = route.get("order") === "count";
  rows.sort((a, b) => (isByCount && b.own.length - a.own.length) || a.cause.index - b.cause.index);
  const most = rows.reduce((largest, row) => Math.max(largest, row.own.length), 1);
  const rowOf = ({ cause, own, inLibrary, effect }) =>
    el(
      "tr",
      el("td.narrow", effectLabel(effect), !inLibrary.length && el("div.faint", "tests and examples")),
      el("td", linkToCause(own), el("div", cause.message), hintOf(cause)),
      el("td.medium", bar([[TONES[effect], 1, counted(own.length, "place")]], own.length / most)),
      el("td.number", own.length),
      el("td.number", new Set(own.map((each) => each.file)).size),
      el("td.number", stoppedBy.get(cause.index)?.length ?? "–"),
    );
  const heads = [el("th", "Effect"), el("th", "Cause"), el("th")];
  heads.push(...["Places", "Files", "Modules stopped"].map((text) => el("th.number", text)));
  const order = isByCount ? "By count." : "By what they block, the library's first.";
  return card(
    counted(rows.length, "cause"),
    el("span.row", `${order} A name leads to its places in the code.`, chip("order", "count", "Sort by count")),
    rows.length > 0 && table(heads, rows, rowOf),
  );
}

function notes() {
  const all = [...project.notes];
  if (project.suppressed) all.push(`Comments in the sources suppress ${counted(project.suppressed, "finding")}.`);
  return all.length > 0 && card("Notes", "", table([], all, (note) => el("tr", el("td", note))));
}
