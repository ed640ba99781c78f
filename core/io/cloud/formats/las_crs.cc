#include <bit>
#include <cmath>
#include <map>

#include "core/cloud/records.h"
#include "core/io/cloud/formats/las.h"

namespace anyview {
namespace {

// The payloads of the records that describe the CRS.
struct LasCrsRecords {
  std::string_view geo_keys;
  std::string_view geo_doubles;
  std::string_view wkt;
  std::string_view liblas_wkt;
};

// Scans variable-length records (VLRs). `length_size` is 2, or 8 for extended VLRs.
void FindCrsRecords(std::string_view bytes, uint64_t offset, uint64_t count, size_t length_size,
                    LasCrsRecords& records) {
  const size_t header_size = 52 + length_size;
  for (; count > 0 && offset < bytes.size() && bytes.size() - offset >= header_size; --count) {
    const std::string_view user_id = bytes.substr(offset + 2, 16);
    const uint64_t record_id = ReadLittleEndian(bytes, offset + 18, 2);
    const std::string_view payload =
        bytes.substr(offset + header_size, ReadLittleEndian(bytes, offset + 20, length_size));
    if (user_id.starts_with("LASF_Projection")) {
      if (record_id == 34735) records.geo_keys = payload;
      if (record_id == 34736) records.geo_doubles = payload;
      if (record_id == 2112) records.wkt = payload;
    }
    if (user_id.starts_with("liblas") && record_id == 2112) records.liblas_wkt = payload;
    offset += header_size + payload.size();
  }
}

// A GeoTIFF key directory has an 8-byte header, and for each key four uint16: the ID, the record
// that holds the value, a count, and the value or its index in that record.
CrsUnits ParseGeoKeyUnits(const LasCrsRecords& records) {
  constexpr uint64_t kModelTypeKey = 1024;
  constexpr uint64_t kProjectedCrsKey = 3072;
  constexpr uint64_t kLinearUnitKey = 3076;
  constexpr uint64_t kLinearUnitSizeKey = 3077;
  constexpr uint64_t kVerticalCrsKey = 4096;
  constexpr uint64_t kVerticalUnitKey = 4099;
  constexpr uint64_t kGeographicModelType = 2;
  std::map<uint64_t, uint64_t> values;
  for (size_t offset = 8; offset + 8 <= records.geo_keys.size(); offset += 8) {
    values[ReadLittleEndian(records.geo_keys, offset, 2)] =
        ReadLittleEndian(records.geo_keys, offset + 6, 2);
  }
  // An explicit unit overrides the default unit of a CRS.
  CrsUnits units{.horizontal = LookUpEpsgUnit(values[kLinearUnitKey]),
                 .vertical = LookUpEpsgUnit(values[kVerticalUnitKey])};
  if (!units.horizontal && values.contains(kLinearUnitSizeKey)) {
    const auto meters = std::bit_cast<double>(
        ReadLittleEndian(records.geo_doubles, 8 * values[kLinearUnitSizeKey], 8));
    if (std::isfinite(meters) && meters > 0) units.horizontal = meters;
  }
  units.FillFrom({.vertical = LookUpEpsgCrs(values[kVerticalCrsKey]).vertical});
  units.FillFrom(LookUpEpsgCrs(values[kProjectedCrsKey]));
  units.is_geographic = !units.horizontal && values[kModelTypeKey] == kGeographicModelType;
  return units;
}

}  // namespace

CrsUnits ReadLasCrsUnits(std::string_view bytes) {
  constexpr uint64_t kLas14HeaderSize = 375;
  constexpr uint64_t kWktEncodingBit = 1 << 4;
  LasCrsRecords records;
  const uint64_t header_size = ReadLittleEndian(bytes, 94, 2);
  FindCrsRecords(bytes, header_size, ReadLittleEndian(bytes, 100, 4), 2, records);
  if (header_size >= kLas14HeaderSize) {
    FindCrsRecords(bytes, ReadLittleEndian(bytes, 235, 8), ReadLittleEndian(bytes, 243, 4), 8,
                   records);
  }
  // The global encoding selects the authoritative record; the others fill in what it omits.
  CrsUnits units = ParseGeoKeyUnits(records);
  CrsUnits fallback = ParseWktUnits(records.wkt);
  if ((ReadLittleEndian(bytes, 6, 2) & kWktEncodingBit) != 0) std::swap(units, fallback);
  units.FillFrom(fallback);
  units.FillFrom(ParseWktUnits(records.liblas_wkt));
  return units;
}

}  // namespace anyview
