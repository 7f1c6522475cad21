package sluice.runner;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.sink.abilities.SupportsOverwrite;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.connector.sink.abilities.SupportsWritingMetadata;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** The connector that stands in for every sink of a debug run. */
public final class DebugTables extends OwnConnector implements DynamicTableSinkFactory {
  static final String NAME = "sluice-debug";
  /** Where rows are posted. It holds the session's token, so it stays out of options, which Flink shows. */
  static String address;

  public DebugTables() {
    super(NAME);
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    return new StandIn(context, context.getPhysicalRowDataType());
  }

  private static final class StandIn implements DynamicTableSink, SupportsOverwrite, SupportsPartitioning, SupportsWritingMetadata {
    private final DynamicTableSinkFactory.Context table;
    private DataType rows;

    StandIn(DynamicTableSinkFactory.Context table, DataType rows) {
      this.table = table;
      this.rows = rows;
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
      List<String> taken = Arrays.asList(table.getCatalogTable().getOptions().get("changes").split(","));
      if (taken.contains("any") || requested.containsOnly(RowKind.INSERT)) {
        return requested;
      }
      return taken.contains("UB") ? ChangelogMode.all() : taken.contains("UA") ? ChangelogMode.upsert() : ChangelogMode.insertOnly();
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
      return SinkV2Provider.of(new DebugSink(address, table.getCatalogTable().getOptions().get("output"),
          (RowType) rows.getLogicalType(), table.getConfiguration().get(TableConfigOptions.LOCAL_TIME_ZONE)));
    }

    @Override
    public Map<String, DataType> listWritableMetadata() {
      return declaredMetadata(table);
    }

    @Override
    public void applyWritableMetadata(List<String> keys, DataType consumed) {
      rows = consumed;
    }

    @Override
    public void applyOverwrite(boolean overwrite) {}

    @Override
    public void applyStaticPartition(Map<String, String> partition) {}

    @Override
    public DynamicTableSink copy() {
      return new StandIn(table, rows);
    }

    @Override
    public String asSummaryString() {
      return NAME;
    }
  }
}
