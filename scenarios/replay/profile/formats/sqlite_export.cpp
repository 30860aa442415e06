// What `nsys export --type sqlite` writes. Its other tables are not read: they may be private.
#include "models/base/util/errors.h"
#include "scenarios/replay/profile/formats/profile.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <memory>
#include <optional>

namespace laegis::nsys {
namespace {

class Database {
public:
  explicit Database(std::string file) : file_(std::move(file)) {
    sqlite3* opened = nullptr;
    const std::string path = file_.starts_with('/') ? file_ : "./" + file_; // never a URI
    const int status = sqlite3_open_v2(path.c_str(), &opened, SQLITE_OPEN_READONLY, nullptr);
    handle_.reset(opened);
    require(status == SQLITE_OK);
  }

  sqlite3* get() const { return handle_.get(); }
  void require(bool succeeded) const {
    if (!succeeded) {
      refuse(sqlite3_errmsg(get()));
    }
  }
  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(fmt::format("{}: {}", file_, cause));
  }

private:
  std::string file_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, sqlite3_close};
};

/// The rows of a table, which has none if it is absent. A view might never end, so is absent too.
class Table {
public:
  Table(const Database& database, std::string name) : database_(database), name_(std::move(name)) {
    prepare("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = '" + name_ + "'");
    exists_ = step();
    if (exists_) {
      prepare("SELECT count(*) FROM " + name_);
      if (step() && number(0) > Profile::most_rows) {
        database_.refuse(name_ + " has over 20 million rows; capture less of the run");
      }
      prepare("SELECT * FROM " + name_);
    }
  }

  bool exists() const { return exists_; }
  bool next() { return exists_ && (++row_, step()); }
  Id row() const { return row_; }

  std::optional<int> find(const char* name) const {
    for (int column = 0; exists_ && column < sqlite3_column_count(query_.get()); ++column) {
      if (sqlite3_stricmp(sqlite3_column_name(query_.get(), column), name) == 0) {
        return column;
      }
    }
    return std::nullopt;
  }
  int column(const char* name) const {
    if (exists_ && !find(name)) {
      database_.refuse(fmt::format("the table {} has no column {}", name_, name));
    }
    return find(name).value_or(0);
  }

  Count number(int column) const {
    const bool is_whole = sqlite3_column_type(query_.get(), column) == SQLITE_INTEGER;
    const sqlite3_int64 value = sqlite3_column_int64(query_.get(), column);
    if (!is_whole || value < 0) {
      refuse(column, "is not a whole number of at least 0");
    }
    return static_cast<Count>(value);
  }
  Count number_or_zero(std::optional<int> column) const {
    return column && sqlite3_column_type(query_.get(), *column) != SQLITE_NULL ? number(*column)
                                                                               : 0;
  }
  Time time(int column) const {
    if (sqlite3_column_type(query_.get(), column) != SQLITE_INTEGER) {
      refuse(column, "is not a whole number");
    }
    // Work that began before the capture has a time below 0.
    const std::chrono::nanoseconds value{sqlite3_column_int64(query_.get(), column)};
    if (const auto most = std::chrono::floor<std::chrono::nanoseconds>(longest_profile);
        value > most || value < -most) {
      refuse(column, "is over 24 hours; export times that count from the start of the profile");
    }
    return value;
  }
  std::string text(int column) const {
    const unsigned char* value = sqlite3_column_text(query_.get(), column);
    return value != nullptr ? reinterpret_cast<const char*>(value) : "";
  }
  [[noreturn]] void refuse(int column, std::string_view cause) const {
    database_.refuse(fmt::format("row {} of {}: {} {}", row_, name_,
                                 sqlite3_column_name(query_.get(), column), cause));
  }

private:
  void prepare(const std::string& sql) {
    sqlite3_stmt* prepared = nullptr;
    database_.require(sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &prepared, nullptr) ==
                      SQLITE_OK);
    query_.reset(prepared);
  }
  bool step() {
    const int status = sqlite3_step(query_.get());
    database_.require(status == SQLITE_ROW || status == SQLITE_DONE);
    return status == SQLITE_ROW;
  }

  const Database& database_;
  std::string name_;
  std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> query_{nullptr, sqlite3_finalize};
  bool exists_ = false;
  Id row_ = 0;
};

constexpr Id id_mask = (1U << 24) - 1;
constexpr Id process_of(Count global_id) { return static_cast<Id>(global_id >> 24) & id_mask; }

class Export {
public:
  explicit Export(const std::string& file)
      : database_(file), profile_({file, ": call "}, {file, ": GPU row "}),
        strings_(texts_in("StringIds", "value")), gpus_(texts_in("TARGET_INFO_GPU", "name")) {}

  Profile read() && {
    read_calls();
    read_work("KERNEL", GpuWork::Kind::kernel);
    read_work("GRAPH_TRACE", GpuWork::Kind::graph);
    read_work("MEMSET", GpuWork::Kind::memset);
    read_work("MEMCPY", GpuWork::Kind::copy);
    return std::move(profile_);
  }

private:
  using Texts = std::map<Count, std::string>;

  Texts texts_in(const char* name, const char* text_column) const {
    Texts texts;
    Table table{database_, name};
    // Older exports call a GPU's number deviceId.
    const int id = table.column(!table.find("id") && table.find("deviceId") ? "deviceId" : "id");
    for (const int text = table.column(text_column); table.next();) {
      texts.emplace(table.number(id), table.text(text));
    }
    return texts;
  }

  const std::string& string_at(const Table& table, int column) const {
    const auto found = strings_.find(table.number(column));
    if (found == strings_.end()) {
      table.refuse(column, "is not in StringIds");
    }
    return found->second;
  }

  void read_calls() {
    Table table{database_, "CUPTI_ACTIVITY_KIND_RUNTIME"};
    if (!table.exists()) {
      database_.refuse("it has no CUDA calls; record with `nsys profile --trace=cuda`");
    }
    const int start = table.column("start");
    const int end = table.column("end");
    const int thread = table.column("globalTid");
    const int correlation = table.column("correlationId");
    const int name = table.column("nameId");
    for (const auto result = table.find("returnValue"); table.next();) {
      profile_.add(Call{.start = table.time(start),
                        .end = table.time(end),
                        .result = static_cast<Id>(table.number_or_zero(result)),
                        .correlation = static_cast<Id>(table.number_or_zero(correlation)),
                        .thread = static_cast<Id>(table.number(thread)) & id_mask,
                        .process = process_of(table.number(thread)),
                        .row = table.row()},
                   string_at(table, name));
    }
  }

  struct CopyColumns {
    int bytes;
    int kind;
    std::optional<int> source;
    std::optional<int> destination;
  };

  /// Returns its name.
  static const char* read_copy(const Table& table, const CopyColumns& columns, GpuWork& work) {
    constexpr std::array by_kind{"memcpy HtoH",         "memcpy HtoD",        "memcpy DtoH",
                                 "memcpy HtoA",         "memcpy AtoH",        "memcpy AtoA",
                                 "memcpy AtoD",         "memcpy DtoA",        "memcpy DtoD",
                                 "memcpy HtoH",         "memcpy PtoP",        "memcpy Unified HtoD",
                                 "memcpy Unified DtoH", "memcpy Unified DtoD"};
    constexpr Count pinned = 1;
    constexpr Count managed = 4;
    const Count kind = table.number(columns.kind);
    if (kind == 0 || kind >= by_kind.size()) {
      table.refuse(columns.kind, "is no kind of copy that we know");
    }
    classify_transfer(by_kind.at(kind), work);
    const Count source = table.number_or_zero(columns.source);
    const Count destination = table.number_or_zero(columns.destination);
    work.copy.size = Bytes{table.number(columns.bytes)};
    work.copy.pinned =
        work.kind == GpuWork::Kind::copy && (work.copy.upload ? source : destination) == pinned;
    work.touches_managed_memory = source == managed || destination == managed;
    return by_kind.at(kind);
  }

  void read_work(const std::string& suffix, GpuWork::Kind kind) {
    Table table{database_, "CUPTI_ACTIVITY_KIND_" + suffix};
    const int start = table.column("start");
    const int end = table.column("end");
    const int stream = table.column("streamId");
    const int correlation = table.column("correlationId");
    const auto process = table.find("globalPid");
    const auto device = table.find("deviceId");
    const int name = kind == GpuWork::Kind::kernel
                         ? table.column(table.find("demangledName") ? "demangledName" : "shortName")
                         : 0;
    const CopyColumns copies = kind == GpuWork::Kind::copy
                                   ? CopyColumns{table.column("bytes"), table.column("copyKind"),
                                                 table.find("srcKind"), table.find("dstKind")}
                                   : CopyColumns{};
    while (table.next()) {
      GpuWork work{.start = table.time(start),
                   .end = table.time(end),
                   .correlation = static_cast<Id>(table.number_or_zero(correlation)),
                   .stream = static_cast<Id>(table.number(stream)),
                   .process = process_of(table.number_or_zero(process)),
                   .row = table.row(),
                   .kind = kind};
      const Count gpu = table.number_or_zero(device);
      work.gpu = profile_.gpu_of(work.process, std::to_string(gpu), gpus_[gpu]);
      const std::string_view text = kind == GpuWork::Kind::kernel ? string_at(table, name).c_str()
                                    : kind == GpuWork::Kind::copy ? read_copy(table, copies, work)
                                                                  : suffix.c_str();
      profile_.add(work, text);
    }
  }

  Database database_;
  Profile profile_;
  Texts strings_;
  Texts gpus_;
};

} // namespace

Profile read_sqlite_export(const std::string& file) { return Export{file}.read(); }

} // namespace laegis::nsys
