#include "core/io/recording/recording_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/files.h"
#include "core/io/recording/byte_cursor.h"
#include "core/io/recording/chunked_source.h"
#include "core/io/recording/sqlite_source.h"
#include "core/io/text.h"

namespace anyview {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSqliteMagic{"SQLite format 3\0", 16};
constexpr size_t kFileHeaderBytes = 100;  // Covers SQLite's header, and every magic number.

absl::StatusOr<std::unique_ptr<ScopedTemporaryPath>> CreateTemporaryFile() {
  std::error_code error;
  std::string path = fs::temp_directory_path(error) / "anyview-recording-XXXXXX";
  const int descriptor = error ? -1 : mkstemp(path.data());
  if (descriptor < 0)
    return absl::ErrnoToStatus(error ? error.value() : errno, "cannot create a file in TMPDIR");
  close(descriptor);
  return std::make_unique<ScopedTemporaryPath>(path);
}

// A truncated file is not an error here: the container in it is then truncated too.
absl::Status DecompressFile(InputFile& file, const fs::path& output_path) {
  constexpr size_t kBlockBytes = 1 << 20;
  std::error_code ignored;
  const uint64_t max_bytes = fs::space(output_path, ignored).available / 10 * 9;
  const std::unique_ptr<Decompressor> decompressor = Decompressor::Create(Compression::kZstd);
  const ByteBuffer block(kBlockBytes);
  std::ofstream output(output_path, std::ios::binary);
  uint64_t output_size = 0;
  for (uint64_t offset = 0; offset < file.size(); offset += kBlockBytes) {
    ASSIGN_OR_RETURN(std::string_view input, file.Peek(offset, kBlockBytes));
    for (std::span<char> unused; !input.empty() || unused.empty();) {
      unused = {block.data.get(), block.size};
      RETURN_IF_ERROR(decompressor->Decode(input, unused).status());
      const size_t byte_count = block.size - unused.size();
      output_size += byte_count;
      if (output_size > max_bytes || !output.write(block.data.get(), byte_count).flush()) {
        return MakeError(reason::kTooLarge,
                         "the decompressed file does not fit in {}: set TMPDIR to a directory "
                         "with more than {} free bytes",
                         output_path.parent_path().string(), output_size);
      }
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<MessageSource>> OpenSqliteFile(const fs::path& path,
                                                              std::string_view header,
                                                              uint64_t file_size) {
  ByteCursor cursor(header, std::endian::big);
  cursor.ReadBytes(kSqliteMagic.size());
  const auto encoded_page_size = cursor.ReadNumber<uint16_t>();
  const uint64_t page_size = encoded_page_size <= 1 ? 65536 : encoded_page_size;
  cursor.ReadBytes(10);
  const auto page_count = cursor.ReadNumber<uint32_t>();
  if (file_size % page_size == 0) return OpenSqliteSource(path, file_size < page_count * page_size);
  ASSIGN_OR_RETURN(const auto copy, CreateTemporaryFile());
  std::error_code error;
  fs::copy_file(path, copy->path(), fs::copy_options::overwrite_existing, error);
  if (!error) fs::permissions(copy->path(), fs::perms::owner_read | fs::perms::owner_write, error);
  if (!error) fs::resize_file(copy->path(), file_size / page_size * page_size, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot copy the truncated file to TMPDIR");
  return OpenSqliteSource(copy->path(), /*is_truncated=*/true);
}

// A source keeps its file open, so a temporary file may be unlinked on return.
absl::StatusOr<std::unique_ptr<MessageSource>> OpenContainer(const fs::path& path,
                                                             bool may_be_compressed) {
  ASSIGN_OR_RETURN(std::unique_ptr<InputFile> file, InputFile::Open(path));
  ASSIGN_OR_RETURN(const std::string_view header, file->Peek(0, kFileHeaderBytes));
  for (const ContainerFormat& format : {GetMcapFormat(), GetRos1BagFormat()}) {
    if (header.starts_with(format.magic)) return OpenChunkedSource(std::move(file), format);
  }
  if (header.starts_with(kSqliteMagic)) return OpenSqliteFile(path, header, file->size());
  if (header.starts_with(kZstdMagic) && may_be_compressed) {
    ASSIGN_OR_RETURN(const auto decompressed, CreateTemporaryFile());
    RETURN_IF_ERROR(DecompressFile(*file, decompressed->path()));
    return OpenContainer(decompressed->path(), /*may_be_compressed=*/false);
  }
  if (header.size() < kSqliteMagic.size())
    return MakeTruncationError(fmt::format("it has only {} bytes", header.size()));
  return InvalidArgumentError(
      "expected an MCAP file, a ROS 2 SQLite bag or a ROS 1 bag of version 2.0, but the file "
      "starts with '{}'",
      MakeExcerpt(header.substr(0, kSqliteMagic.size())));
}

}  // namespace

bool HasRecordingExtension(const fs::path& path) {
  std::string extension = GetLowercaseExtension(path);
  if (extension == "zstd" || extension == "zst" || extension == "active")
    extension = GetLowercaseExtension(path.stem());
  return extension == "mcap" || extension == "db3" || extension == "bag";
}

bool HasRecordingMagic(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return false;
  const auto file = InputFile::Open(path);
  const std::string_view header = file.ok() ? (*file)->Peek(0, kFileHeaderBytes).value_or("") : "";
  return header.starts_with(GetMcapFormat().magic) ||
         header.starts_with(GetRos1BagFormat().magic) || header.starts_with(kSqliteMagic);
}

absl::StatusOr<std::unique_ptr<MessageSource>> OpenRecordingFile(const fs::path& path) {
  return OpenContainer(path, /*may_be_compressed=*/true);
}

}  // namespace anyview
