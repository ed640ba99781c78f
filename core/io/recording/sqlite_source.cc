#include "core/io/recording/sqlite_source.h"

#include <fmt/ranges.h>
#include <sqlite3.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/recording/decompression.h"

namespace anyview {
namespace {

struct SqliteDeleter {
  void operator()(sqlite3* database) const { sqlite3_close(database); }
  void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  void operator()(sqlite3_blob* blob) const { sqlite3_blob_close(blob); }
};
using SqliteStatement = std::unique_ptr<sqlite3_stmt, SqliteDeleter>;

std::string_view GetColumnBytes(const SqliteStatement& statement, int column) {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement.get(), column));
  if (data == nullptr) return "";
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement.get(), column))};
}

std::string MakeSqliteUri(const std::filesystem::path& path, bool is_immutable) {
  std::string uri = "file:";
  for (const char byte : path.string()) uri += fmt::format("%{:02X}", static_cast<uint8_t>(byte));
  return is_immutable ? uri + "?immutable=1" : uri;
}

class SqliteSource final : public MessageSource {
 public:
  absl::Status Open(const std::filesystem::path& path, bool is_truncated) {
    if (is_truncated) end_status_ = MakeTruncationError("the database's last pages are missing");
    // An immutable database needs no lock and no side files, but its write-ahead log is ignored.
    std::error_code error;
    const uint64_t log_size = std::filesystem::file_size(path.string() + "-wal", error);
    const bool has_log = !error && log_size > 0;
    max_message_bytes_ =
        std::min<uint64_t>(kMaxRecordBytes, file_size(path, error) + (has_log ? log_size : 0));
    sqlite3* database = nullptr;
    const int result =
        sqlite3_open_v2(MakeSqliteUri(path, !has_log).c_str(), &database,
                        SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
    database_.reset(database);
    if (result != SQLITE_OK) return GetLastError();
    // The schema is untrusted: a view could run for ever.
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    // With this setting, SQLite opens a file that is shorter than its header declares.
    sqlite3_db_config(database, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, nullptr);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, kMaxRecordBytes);
    if (absl::Status status = ReadTopics(); !status.ok())
      return is_truncated ? end_status_ : AnnotateStatus("not a readable ROS 2 bag", status);
    end_status_.Update(CountMessages());
    for (const auto& [id, topic] : topics_by_id_) topics_.push_back(topic);
    topics_ = MergeTopics(std::move(topics_));
    return absl::OkStatus();
  }

  std::string_view format() const override { return "sqlite3"; }
  const std::vector<Topic>& topics() const override { return topics_; }

  void SelectTopics(std::span<const Topic> selection) override {
    for (const auto& [id, topic] : topics_by_id_) {
      if (const auto topic_index = FindTopic(selection, topic)) topic_indices_[id] = *topic_index;
    }
    // A damaged file may have lost the index of timestamps.
    messages_ = Prepare(fmt::format(
        "SELECT topic_id, timestamp, rowid FROM messages WHERE +topic_id IN ({}) ORDER BY {}",
        fmt::join(std::views::keys(topic_indices_), ","),
        is_ordered_ || !end_status_.ok() ? "id" : "timestamp"));
    if (messages_ == nullptr) end_status_.Update(GetLastError());
  }

  absl::StatusOr<std::optional<Message>> ReadNext() override {
    while (messages_ != nullptr) {
      if (const int result = sqlite3_step(messages_.get()); result != SQLITE_ROW) {
        if (result != SQLITE_DONE) end_status_.Update(GetLastError());
        messages_.reset();
        break;
      }
      const auto found = topic_indices_.find(sqlite3_column_int64(messages_.get(), 0));
      if (found == topic_indices_.end()) continue;
      const int64_t row_id = sqlite3_column_int64(messages_.get(), 2);
      absl::StatusOr<ByteBuffer> data = ReadMessageData(row_id);
      if (!data.ok()) return AnnotateStatus(fmt::format("message {}", row_id), data.status());
      const auto owner = std::make_shared<ByteBuffer>(*std::move(data));
      const uint64_t log_time = sqlite3_column_int64(messages_.get(), 1);
      return Message{found->second, log_time, owner->view(), owner};
    }
    RETURN_IF_ERROR(std::exchange(end_status_, absl::OkStatus()));
    return std::nullopt;
  }

 private:
  absl::Status GetLastError() const {
    return InvalidArgumentError("SQLite reports: {}", sqlite3_errmsg(database_.get()));
  }

  // Unlike sqlite3_column_blob, this reads directly into a buffer that outlives the row.
  absl::StatusOr<ByteBuffer> ReadMessageData(int64_t row_id) const {
    sqlite3_blob* handle = nullptr;
    if (sqlite3_blob_open(database_.get(), "main", "messages", "data", row_id, 0, &handle) !=
        SQLITE_OK)
      return GetLastError();
    const std::unique_ptr<sqlite3_blob, SqliteDeleter> blob(handle);
    const size_t size = sqlite3_blob_bytes(handle);
    if (size > max_message_bytes_)
      return MakeError(reason::kTooLarge, "its size of {} bytes exceeds {}", size,
                       max_message_bytes_);
    ByteBuffer bytes(size);
    if (sqlite3_blob_read(handle, bytes.data.get(), size, 0) != SQLITE_OK) return GetLastError();
    return bytes;
  }

  // Returns null after an error.
  SqliteStatement Prepare(const std::string& query) const {
    sqlite3_stmt* statement = nullptr;
    sqlite3_prepare_v2(database_.get(), query.c_str(), -1, &statement, nullptr);
    return SqliteStatement(statement);
  }

  absl::Status ForEachRow(const std::string& query, const auto& visit_row) const {
    const SqliteStatement statement = Prepare(query);
    while (statement != nullptr) {
      const int result = sqlite3_step(statement.get());
      if (result == SQLITE_DONE) return absl::OkStatus();
      if (result != SQLITE_ROW) break;
      RETURN_IF_ERROR(visit_row(statement));
    }
    return GetLastError();
  }

  absl::Status ReadTopics() {
    return ForEachRow("SELECT id, name, type, serialization_format FROM topics",
                      [&](const SqliteStatement& row) {
                        Topic topic{.name = std::string(GetColumnBytes(row, 1)),
                                    .type = std::string(GetColumnBytes(row, 2)),
                                    .encoding = std::string(GetColumnBytes(row, 3))};
                        RETURN_IF_ERROR(CheckTopicLimits(topic, topics_by_id_.size()));
                        topics_by_id_[sqlite3_column_int64(row.get(), 0)] = std::move(topic);
                        return absl::OkStatus();
                      });
  }

  absl::Status CountMessages() {
    int64_t previous_time = INT64_MIN;
    return ForEachRow("SELECT topic_id, timestamp FROM messages ORDER BY id",
                      [&](const SqliteStatement& row) {
                        const auto found = topics_by_id_.find(sqlite3_column_int64(row.get(), 0));
                        if (found != topics_by_id_.end()) ++found->second.message_count;
                        const int64_t time = sqlite3_column_int64(row.get(), 1);
                        is_ordered_ &= std::exchange(previous_time, time) <= time;
                        return absl::OkStatus();
                      });
  }

  std::unique_ptr<sqlite3, SqliteDeleter> database_;
  SqliteStatement messages_;
  absl::Status end_status_;  // Returned after the last message.
  bool is_ordered_ = true;   // Whether the order of the rows is that of their timestamps.
  uint64_t max_message_bytes_ = 0;
  std::map<int64_t, Topic> topics_by_id_;
  std::vector<Topic> topics_;
  std::map<int64_t, size_t> topic_indices_;  // By the id of each selected topic.
};

}  // namespace

absl::StatusOr<std::unique_ptr<MessageSource>> OpenSqliteSource(const std::filesystem::path& path,
                                                                bool is_truncated) {
  auto source = std::make_unique<SqliteSource>();
  RETURN_IF_ERROR(source->Open(path, is_truncated));
  return source;
}

}  // namespace anyview
