// The asker sends a request, and the keeper replies with how its fork ended. An empty message kills
// the fork, if there still is one. The fork itself writes the answer, as any worker does.

#include "lib/base/keepers.h"

#include <llvm/ADT/ScopeExit.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <future>

#include "lib/base/archive.h"
#include "lib/base/worker_link.h"
#include "opferry/error.h"

namespace opferry {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kMaxKeepers = 3;
/// A file with more configurations than there are keepers must not start new ones at every edit.
constexpr std::chrono::seconds kIdleBeforeReplacement(5);

/// A keeper holds its files open, so no other file can come to have their numbers.
std::string key_of(const Keepers::Recipe& recipe) {
  std::string key = archive::pack(recipe.task.name, recipe.key, recipe.limit);
  for (const int file : recipe.files) {
    struct stat status = {};
    fstat(file, &status);
    key += archive::pack(status.st_dev, status.st_ino);
  }
  return key;
}

/// Waits until `fork` has taught its lesson or has ended, and kills it if the asker speaks first.
std::optional<std::string> watch(pid_t fork, const Descriptor& from_fork) {
  std::array<pollfd, 2> sources = {{{STDIN_FILENO, POLLIN}, {from_fork.number(), POLLIN}}};
  while (poll(sources.data(), sources.size(), -1) < 0 && errno == EINTR) {
  }
  if (sources[0].revents != 0) kill(fork, SIGKILL);
  return receive_message(from_fork.number());
}

}  // namespace

class Keepers::Keeper {
 public:
  explicit Keeper(const Recipe& recipe) {
    const std::string setup = recipe.setup();
    std::promise<void> start;
    const std::future<void> started = start.get_future();
    // A child ends with the thread that started it, so it gets a thread of its own.
    const auto own = [plan = link_.plan(recipe.task, recipe.limit, recipe.files),
                      stop = stop_.get_token()](std::promise<void> has_started) {
      Child child(plan, stop);
      has_started.set_value();
      child.wait();
    };
    owner_ = std::async(std::launch::async, own, std::move(start));
    started.wait();
    link_.release_their_end();
    send_message(link_.socket(), setup);
  }
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper() { stop_.request_stop(); }

  /// Nothing if the keeper has ended.
  std::optional<Isolated> run(std::string_view request, const std::stop_token& cancel) const {
    send_message(link_.socket(), request);
    const std::stop_callback killer(cancel, [&] { send_message(link_.socket(), {}); });
    const std::optional<std::string> ending = receive_message(link_.socket());
    if (!ending) return std::nullopt;
    return link_.take_result(archive::unpack<Child::Ending>(*ending));
  }

 private:
  WorkerLink link_;
  std::stop_source stop_;
  std::future<void> owner_;  ///< Last, since its end waits for the thread.
};

struct Keepers::Place {
  std::string key;
  std::unique_ptr<Keeper> keeper;  ///< Belongs to whoever occupies the place.
  bool is_occupied = false;
  Clock::time_point vacated;
};

Keepers::Keepers() = default;
Keepers::~Keepers() = default;

std::optional<Isolated> Keepers::run(const Recipe& recipe, std::string_view request,
                                     const std::stop_token& cancel) {
  Place* const place = occupy(key_of(recipe));
  if (place == nullptr) return std::nullopt;
  const llvm::scope_exit leave([&] { vacate(*place); });
  if (!place->keeper) place->keeper = std::make_unique<Keeper>(recipe);
  std::optional<Isolated> result = place->keeper->run(request, cancel);
  if (!result) place->keeper.reset();
  if (cancel.stop_requested()) throw Cancelled();
  if (result && result->outcome == Isolated::Outcome::kCrashed) {
    place->keeper.reset();
    return std::nullopt;
  }
  return result;
}

Keepers::Place* Keepers::occupy(std::string key) {
  const std::scoped_lock lock(mutex_);
  auto place = std::ranges::find(places_, key, &Place::key);
  if (place == places_.end() && places_.size() < kMaxKeepers) {
    place = places_.insert(place, {std::move(key)});
  } else if (place == places_.end()) {
    place = std::ranges::min_element(
        places_, {}, [](const Place& each) { return std::pair(each.is_occupied, each.vacated); });
    if (place->is_occupied || Clock::now() - place->vacated < kIdleBeforeReplacement)
      return nullptr;
    *place = {std::move(key)};
  }
  return std::exchange(place->is_occupied, true) ? nullptr : &*place;
}

void Keepers::vacate(Place& place) {
  const std::scoped_lock lock(mutex_);
  place.is_occupied = false;
  place.vacated = place.keeper ? Clock::now() : Clock::time_point();
}

void Fork::teach(std::string_view lesson) const { send_message(keeper.number(), lesson); }

Fork fork_for_each_request(const std::function<bool()>& is_fit,
                           const std::function<void(std::string_view)>& learn) {
  // The limit on the clock holds for each piece of work, and not for the wait between them.
  const unsigned clock_limit = alarm(0);
  const pid_t keeper = getpid();
  while (std::optional<std::string> request = receive_message(STDIN_FILENO)) {
    if (request->empty()) continue;
    if (!is_fit()) break;
    auto [from_fork, to_keeper] = Descriptor::connected_pair();
    const pid_t process = fork();
    if (process < 0) break;
    if (process == 0) {
      // It inherits the limit on processor time, and its count starts at zero.
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != keeper) break;
      alarm(clock_limit);
      close(STDIN_FILENO);  // So that the asker notices the keeper's end.
      return {std::move(*request), std::move(to_keeper)};
    }
    to_keeper = Descriptor();
    const std::optional<std::string> lesson = watch(process, from_fork);
    const Child::Ending ending = reap_process(process);
    send_message(STDIN_FILENO, archive::pack(ending));
    alarm(clock_limit);
    if (lesson && ending.status == 0) learn(*lesson);
    alarm(0);
  }
  _exit(0);
}

}  // namespace opferry
