-- Prints the C++ tables that formats/epsg_units.cc includes, from PROJ's copy of the EPSG registry.

CREATE TEMP VIEW length_unit AS
SELECT CAST(code AS INTEGER) AS code, conv_factor AS meters FROM unit_of_measure
WHERE auth_name = 'EPSG' AND type = 'length' AND conv_factor > 0;

-- The unit of the first axis of each coordinate system, if it is a length.
CREATE TEMP VIEW axis_unit AS
SELECT coordinate_system_auth_name, coordinate_system_code, meters FROM axis
JOIN length_unit ON uom_auth_name = 'EPSG' AND CAST(uom_code AS INTEGER) = length_unit.code
WHERE coordinate_system_order = 1;

CREATE TEMP TABLE simple_crs (code INTEGER PRIMARY KEY, horizontal REAL, vertical REAL);
INSERT INTO simple_crs
SELECT code, meters, 0 FROM projected_crs
JOIN axis_unit USING (coordinate_system_auth_name, coordinate_system_code) WHERE auth_name = 'EPSG'
UNION ALL
SELECT code, 0, meters FROM vertical_crs
JOIN axis_unit USING (coordinate_system_auth_name, coordinate_system_code) WHERE auth_name = 'EPSG';

SELECT 'constexpr EpsgUnit kEpsgUnits[] = {';
SELECT printf('{%d, %!.17g},', code, meters) FROM length_unit ORDER BY code;
SELECT '};';

SELECT 'constexpr EpsgCrs kEpsgCrses[] = {';
SELECT printf('{%d, %!.17g, %!.17g},', code, horizontal, vertical) FROM (
  SELECT * FROM simple_crs
  UNION ALL
  SELECT CAST(compound_crs.code AS INTEGER), coalesce(h.horizontal, 0), coalesce(v.vertical, 0)
  FROM compound_crs
  LEFT JOIN simple_crs AS h ON h.code = horiz_crs_code
  LEFT JOIN simple_crs AS v ON v.code = vertical_crs_code
  WHERE auth_name = 'EPSG'
) ORDER BY code;
SELECT '};';
