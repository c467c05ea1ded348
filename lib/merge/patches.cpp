// A port's own edits, and the preview of a sync, as patches.

#include <fmt/format.h>

#include "lib/merge/port.h"
#include "lib/merge/text_merge.h"
#include "lib/report/git_patch.h"
#include "opferry/error.h"

namespace opferry {
namespace {

std::optional<PatchSide> side_of(const fs::path& path, const std::optional<Version>& version) {
  if (!version) return std::nullopt;
  return PatchSide{path, version->is_text() ? std::string_view(*version->bytes) : "",
                   version->kind == Version::Kind::kExecutable};
}

void add(Patch& patch, const fs::path& from, const std::optional<Version>& before,
         const fs::path& to, const std::optional<Version>& after) {
  if (before && after && from == to && before->fingerprint() == after->fingerprint()) return;
  if ((before && !before->is_text()) || (after && !after->is_text())) {
    patch.left_out.push_back(after ? to : from);
  } else {
    patch.text += format_git_patch(side_of(from, before), side_of(to, after));
  }
}

/// `current` with the line endings of `base`, since a checkout that changed them is no edit.
Version in_style_of(const Version& base, Version current) {
  if (!base.is_text() || !current.is_text()) return current;
  const std::string plain = with_line_feeds(*base.bytes);
  if (current.has_lines_of(base)) return Version::of_bytes(*base.bytes, current.mode);
  return plain == *base.bytes ? Version::of_bytes(with_line_feeds(*current.bytes), current.mode)
                              : current;
}

}  // namespace

Patch own_edits(const fs::path& port_root) {
  const Port port(real_path(port_root));
  if (!port.has_record()) {
    throw Error(fmt::format("'{}' has no record of a conversion; `opferry convert -o` makes one",
                            port_root.string()));
  }
  Patch patch;
  for (const auto& [path, entry] : port.record().entries) {
    const std::optional<Version> current = port.current(path);
    if (is_build_product(path) ||
        (current ? is_unedited(path, *current, {}) : entry.is_gone || port.ignores(path))) {
      continue;
    }
    const Version base = port.base(path);
    add(patch, path, entry.is_gone ? std::nullopt : std::optional(base), port.place_of(path),
        current ? std::optional(in_style_of(base, *current)) : std::nullopt);
  }
  for (const fs::path& path : port.own_files()) {
    const std::optional<Version>& own = port.file(path);
    if (own && !is_unedited(path, *own, {})) add(patch, path, {}, path, own);
  }
  return patch;
}

Patch preview(const Sync& sync) {
  Patch patch;
  for (const Step& step : sync.steps) {
    for (const FileUpdate& update : step.updates) {
      if (is_within(update.path, kRecordFolder)) continue;
      std::optional<Version> after;
      if (update.action != FileUpdate::Action::kRemove) after.emplace();
      if (update.action == FileUpdate::Action::kWrite)
        after = Version::of_bytes(update.content, update.mode);
      add(patch, update.path, version_at(sync.port, update.path), update.path, after);
    }
  }
  return patch;
}

}  // namespace opferry
