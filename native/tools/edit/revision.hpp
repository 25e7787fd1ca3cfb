// Erases or updates the records of one log that match a filter.
#pragma once

#include "tools/edit/field_editor.hpp"
#include "tools/edit/log_copier.hpp"

namespace cborseek {

struct Revision {
  enum class Action : uint8_t { Erase, Drop, Update };

  Action action = Action::Erase;
  // A `Request` whose rows are the matches, in order.
  Buffer request;
  FieldEditor editor;
  // The file's name, for error messages.
  std::string name;
};

struct Revised {
  uint64_t matched = 0;
  uint64_t changed = 0;
};

// A dry run of `revise`, which counts the changes and stops at `mostChanges`.
Revised rehearse(const std::shared_ptr<const Snapshot>& log, Revision& revision,
                 uint64_t mostChanges, Progress& progress);

// Writes the new log, with no torn tail. Its memory is that of the index.
Revised revise(const std::shared_ptr<const Snapshot>& log, Revision& revision,
               const LogCopier::Sink& sink, Progress& progress);

}  // namespace cborseek
