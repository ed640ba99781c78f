#include "tests/core/io/cloud/parse_sample.h"

namespace anyview {
namespace {

void ExpectUnitTriangle(const absl::StatusOr<Shape>& shape) {
  ASSERT_TRUE(shape.ok()) << shape.status();
  EXPECT_THAT(shape->cloud.points, ElementsAre(Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}));
  EXPECT_THAT(shape->triangles, ElementsAre(Triangle{0, 1, 2}));
}

const std::string vertex_rows = "1 0 0\n0 1 0\n0 0 1\n";
const std::string float_vertices = PackBytes(1.F, 0.F, 0.F, 0.F, 1.F, 0.F, 0.F, 0.F, 1.F);

std::string MakePlyHeader(const std::string& format) {
  return "ply\nformat " + format +
         " 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
         "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n";
}

TEST(PlyTest, ReadsAsciiAndBinary) {
  ExpectUnitTriangle(ParseSample("a.ply", MakePlyHeader("ascii") + vertex_rows + "3 0 1 2\n"));
  ExpectUnitTriangle(ParseSample("a.ply", MakePlyHeader("binary_little_endian") + float_vertices +
                                              PackBytes(uint8_t{3}, 0, 1, 2)));
}

TEST(PlyTest, RejectsInvalidIndexAndTruncation) {
  EXPECT_THAT(ParseSample("a.ply", MakePlyHeader("ascii") + vertex_rows + "3 0 1 3\n"),
              FailsWithMessage("vertex index 3"));
  EXPECT_THAT(ParseSample("a.ply", MakePlyHeader("ascii") + "1 0 0\n"),
              FailsWithMessage("expected 3 points, found 1"));
}

TEST(ObjTest, ReadsRelativeAndForwardIndices) {
  ExpectUnitTriangle(ParseSample("a.obj", "v 1 0 0\nv 0 1 0\nf -2/1 -1//1 3\nv 0 0 1\n"));
  EXPECT_THAT(ParseSample("a.obj", "v 1 0 0\nv 0 1\n"), FailsWithMessage("line 2"));
}

TEST(OffTest, ReadsCountsOnEitherLine) {
  for (const std::string header : {"OFF\n3 1 0\n", "OFF3 1 0\n"})
    ExpectUnitTriangle(ParseSample("a.off", header + vertex_rows + "3 0 1 2\n"));
  EXPECT_THAT(ParseSample("a.off", "OFF\n3 1 0\n" + vertex_rows),
              FailsWithMessage("expected 1 faces, found 0"));
}

TEST(StlTest, ReadsAsciiAndBinary) {
  ExpectUnitTriangle(ParseSample("a.stl",
                                 "solid a\nfacet normal 1 1 1\nouter loop\nvertex 1 0 0\nvertex 0 "
                                 "1 0\nvertex 0 0 1\nendloop\nendfacet\nendsolid a\n"));
  const std::string header = std::string(80, 0) + PackBytes(1);
  ExpectUnitTriangle(
      ParseSample("a.stl", header + std::string(12, 0) + float_vertices + std::string(2, 0)));
  EXPECT_THAT(ParseSample("a.stl", header), FailsWithMessage("expected 1 triangles, found 0"));
}

class GltfTest : public DirectoryTest {
 protected:
  // Parses a triangle as GLB, and as glTF with an external buffer. `accessor` and `node` are
  // additional JSON members.
  std::vector<absl::StatusOr<Shape>> ParseTriangle(const std::string& data,
                                                   const std::string& accessor,
                                                   const std::string& node = "",
                                                   bool is_quantized = true) const {
    const auto format_json = [&](const char* uri) {
      return fmt::format(
          R"({{"asset":{{"version":"2.0"}},{0}"scene":0,"scenes":[{{"nodes":[0]}}],
              "nodes":[{{{1}"mesh":0}}],"meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}}}}]}}],
              "accessors":[{{{2},"bufferView":0,"count":3,"type":"VEC3"}}],
              "bufferViews":[{{"buffer":0,"byteLength":{3},"byteStride":{4}}}],
              "buffers":[{{{5}"byteLength":{3}}}]}})",
          is_quantized ? R"("extensionsRequired":["KHR_mesh_quantization"],)" : "", node, accessor,
          data.size(), data.size() / 3, uri);
    };
    std::string json = format_json("");
    json.resize((json.size() + 3) / 4 * 4, ' ');
    const auto json_size = static_cast<uint32_t>(json.size());
    const auto data_size = static_cast<uint32_t>(data.size());
    const std::string glb = "glTF" + PackBytes(2, 28 + json_size + data_size, json_size) + "JSON" +
                            json + PackBytes(data_size) + "BIN" + '\0' + data;
    CreateFile("buffer.bin", data);
    const ReadOptions options{.up = UpAxis{}};
    return {ParseSample("a.glb", glb, options),
            ReadShape(CreateFile("a.gltf", format_json(R"("uri":"buffer.bin",)")), options)};
  }

  // The unit triangle times `scale`, with each vertex padded to four components.
  template <typename T>
  static std::string QuantizeTriangle(T scale) {
    return PackBytes(std::array<T, 12>{scale, 0, 0, 0, 0, scale, 0, 0, 0, 0, scale, 0});
  }
};

TEST_F(GltfTest, ReadsFloatPositions) {
  std::ranges::for_each(ParseTriangle(float_vertices, R"("componentType":5126)", "", false),
                        ExpectUnitTriangle);
}

TEST_F(GltfTest, DequantizesPositions) {
  for (const auto& shapes :
       {ParseTriangle(QuantizeTriangle<uint16_t>(1024), R"("componentType":5123)",
                      R"("scale":[0.0009765625,0.0009765625,0.0009765625],)"),
        ParseTriangle(QuantizeTriangle<int16_t>(32767),
                      R"("componentType":5122,"normalized":true)"),
        ParseTriangle(QuantizeTriangle<uint8_t>(255), R"("componentType":5121,"normalized":true)"),
        ParseTriangle(QuantizeTriangle<int8_t>(-128), R"("componentType":5120,"normalized":true)",
                      R"("scale":[-1,-1,-1],)")})
    std::ranges::for_each(shapes, ExpectUnitTriangle);
}

TEST_F(GltfTest, RejectsInvalidQuantizedAccessors) {
  const std::string data = QuantizeTriangle<uint16_t>(1);
  EXPECT_THAT(ParseTriangle(data, R"("componentType":5123,"byteOffset":4)"),
              testing::Each(FailsWithMessage("do not fit")));
  EXPECT_THAT(ParseTriangle(data, R"("componentType":5123,"sparse":{})"),
              testing::Each(FailsWithMessage("not supported")));
  EXPECT_THAT(ParseTriangle(data, R"("componentType":"short")"),
              testing::Each(FailsWithMessage("document is invalid")));
}

}  // namespace
}  // namespace anyview
