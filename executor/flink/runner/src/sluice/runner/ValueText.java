package sluice.runner;

import java.time.ZoneId;
import java.util.List;
import java.util.StringJoiner;
import java.util.TimeZone;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.utils.DateTimeUtils;
import org.apache.flink.table.utils.EncodingUtils;

/** Spells values as Flink's SQL client shows them. Its own converter lies in the planner, which tasks cannot load. */
final class ValueText {
  private final TimeZone zone;

  ValueText(String zone) {
    this.zone = zone.equals("default") ? TimeZone.getDefault() : TimeZone.getTimeZone(ZoneId.of(zone));
  }

  static Object field(RowData row, LogicalType type, int i) {
    return RowData.createFieldGetter(type.copy(true), i).getFieldOrNull(row);
  }

  String of(Object value, LogicalType type) {
    if (value == null) {
      return "NULL";
    }
    List<LogicalType> parts = type.getChildren();
    switch (type.getTypeRoot()) {
      case BOOLEAN:
        return (Boolean) value ? "TRUE" : "FALSE";
      case BINARY:
      case VARBINARY:
        return "x'" + EncodingUtils.hex((byte[]) value) + "'";
      case DATE:
        return DateTimeUtils.formatDate((Integer) value);
      case TIME_WITHOUT_TIME_ZONE:
        return DateTimeUtils.formatTimestampMillis((Integer) value, LogicalTypeChecks.getPrecision(type));
      case TIMESTAMP_WITHOUT_TIME_ZONE:
        return DateTimeUtils.formatTimestamp((TimestampData) value, DateTimeUtils.UTC_ZONE, LogicalTypeChecks.getPrecision(type));
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
        return DateTimeUtils.formatTimestamp((TimestampData) value, zone, LogicalTypeChecks.getPrecision(type));
      case INTERVAL_YEAR_MONTH:
        return DateTimeUtils.formatIntervalYearMonth((Integer) value);
      case INTERVAL_DAY_TIME:
        return DateTimeUtils.formatIntervalDayTime((Long) value);
      case ARRAY:
        StringJoiner elements = new StringJoiner(", ", "[", "]");
        for (int i = 0; i < ((ArrayData) value).size(); i++) {
          elements.add(element((ArrayData) value, parts.get(0), i));
        }
        return elements.toString();
      case MAP:
      case MULTISET:
        MapData map = (MapData) value;
        StringJoiner entries = new StringJoiner(", ", "{", "}");
        for (int i = 0; i < map.size(); i++) {
          entries.add(element(map.keyArray(), parts.get(0), i) + "=" + element(map.valueArray(), parts.size() > 1 ? parts.get(1) : new IntType(), i));
        }
        return entries.toString();
      case ROW:
      case STRUCTURED_TYPE:
        StringJoiner fields = new StringJoiner(", ", "(", ")");
        for (int i = 0; i < parts.size(); i++) {
          fields.add(of(field((RowData) value, parts.get(i), i), parts.get(i)));
        }
        return fields.toString();
      default:
        return value.toString();
    }
  }

  private String element(ArrayData array, LogicalType type, int i) {
    return of(ArrayData.createElementGetter(type.copy(true)).getElementOrNull(array, i), type);
  }
}
