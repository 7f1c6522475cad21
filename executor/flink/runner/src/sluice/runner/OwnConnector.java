package sluice.runner;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;

/** A connector of the runner. Sluice has checked its options, so it declares none. */
abstract class OwnConnector implements DynamicTableFactory {
  private final String name;

  OwnConnector(String name) {
    this.name = name;
  }

  @Override
  public String factoryIdentifier() {
    return name;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Collections.emptySet();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Collections.emptySet();
  }

  /** Gives the metadata that a table declares, for a stand-in that has whatever is asked of it. */
  static Map<String, DataType> declaredMetadata(Context table) {
    Map<String, DataType> keys = new LinkedHashMap<>();
    for (Column column : table.getCatalogTable().getResolvedSchema().getColumns()) {
      if (column instanceof Column.MetadataColumn) {
        keys.put(((Column.MetadataColumn) column).getMetadataKey().orElse(column.getName()), column.getDataType());
      }
    }
    return keys;
  }
}
