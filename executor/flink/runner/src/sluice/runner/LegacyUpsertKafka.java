package sluice.runner;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.sink.abilities.SupportsWritingMetadata;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;

/** The legacy 'update-mode' = 'upsert': Flink's Kafka connector, behind a filter that drops retractions. */
public final class LegacyUpsertKafka extends OwnConnector implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  public LegacyUpsertKafka() {
    super("sluice-legacy-upsert-kafka");
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    return FactoryUtil.discoverFactory(context.getClassLoader(), DynamicTableSourceFactory.class, "kafka").createDynamicTableSource(plain(context));
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    return new Filtered(FactoryUtil.discoverFactory(context.getClassLoader(), DynamicTableSinkFactory.class, "kafka").createDynamicTableSink(plain(context)));
  }

  /** Gives the table as the Kafka connector takes it: under that name, and without a key. */
  private static Context plain(Context context) {
    ResolvedCatalogTable table = context.getCatalogTable();
    Map<String, String> options = new HashMap<>(table.getOptions());
    options.put("connector", "kafka");
    return new FactoryUtil.DefaultDynamicTableContext(context.getObjectIdentifier(),
        new ResolvedCatalogTable(table.getOrigin().copy(options), ResolvedSchema.of(table.getResolvedSchema().getColumns())),
        Collections.emptyMap(), context.getConfiguration(), context.getClassLoader(), context.isTemporary());
  }

  private static final class Additions implements FlatMapFunction<RowData, RowData> {
    private static final long serialVersionUID = 1;

    @Override
    public void flatMap(RowData row, Collector<RowData> out) {
      if (row.getRowKind() == RowKind.INSERT || row.getRowKind() == RowKind.UPDATE_AFTER) {
        out.collect(new JoinedRowData(RowKind.INSERT, row, new GenericRowData(0)));
      }
    }
  }

  private static final class Filtered implements DynamicTableSink, SupportsWritingMetadata {
    private final DynamicTableSink kafka;

    Filtered(DynamicTableSink kafka) {
      this.kafka = kafka;
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
      return requested;
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
      SinkRuntimeProvider provider = kafka.getSinkRuntimeProvider(context);
      return new DataStreamSinkProvider() {
        @Override
        public DataStreamSink<?> consumeDataStream(ProviderContext names, DataStream<RowData> changes) {
          DataStream<RowData> rows = changes.flatMap(new Additions(), changes.getType()).name("DropRetractions").setParallelism(changes.getParallelism());
          return provider instanceof SinkV2Provider
              ? rows.sinkTo(((SinkV2Provider) provider).createSink())
              : ((DataStreamSinkProvider) provider).consumeDataStream(names, rows);
        }
      };
    }

    @Override
    public Map<String, DataType> listWritableMetadata() {
      return ((SupportsWritingMetadata) kafka).listWritableMetadata();
    }

    @Override
    public void applyWritableMetadata(List<String> keys, DataType consumed) {
      ((SupportsWritingMetadata) kafka).applyWritableMetadata(keys, consumed);
    }

    @Override
    public DynamicTableSink copy() {
      return new Filtered(kafka.copy());
    }

    @Override
    public String asSummaryString() {
      return kafka.asSummaryString();
    }
  }
}
