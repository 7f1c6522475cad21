package sluice.runner;

import java.io.IOException;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.io.GenericInputFormat;
import org.apache.flink.api.common.io.NonParallelInput;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.io.GenericInputSplit;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.InputFormatProvider;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.RowKind;

/** The connector of a debug run's own rows: on each line a kind of change, and then a JSON object. */
public final class GivenRows extends OwnConnector implements DynamicTableSourceFactory {
  private static final String NAME = "sluice-rows";
  private static final List<String> KINDS = Arrays.asList("+I", "-U", "+U", "-D");
  private static final List<String> CHANGES = Arrays.asList("I", "UB", "UA", "D");

  public GivenRows() {
    super(NAME);
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    return new Source(context, DataType.getFields(context.getPhysicalRowDataType()));
  }

  private static final class Source implements ScanTableSource, LookupTableSource, SupportsReadingMetadata {
    private final DynamicTableSourceFactory.Context table;
    private List<DataTypes.Field> fields;

    Source(DynamicTableSourceFactory.Context table, List<DataTypes.Field> fields) {
      this.table = table;
      this.fields = fields;
    }

    private String option(String key) {
      return table.getCatalogTable().getOptions().get(key);
    }

    private Rows rows(DynamicTableSource.Context context) {
      return new Rows(option("rows"), FactoryUtil.discoverFactory(table.getClassLoader(), DeserializationFormatFactory.class, "json")
          .createDecodingFormat(table, new Configuration()).createRuntimeDecoder(context, DataTypes.ROW(fields).notNull()));
    }

    @Override
    public ChangelogMode getChangelogMode() {
      ChangelogMode.Builder mode = ChangelogMode.newBuilder();
      for (String change : option("changes").split(",")) {
        mode.addContainedKind(RowKind.values()[CHANGES.indexOf(change)]);
      }
      return mode.build();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
      return InputFormatProvider.of(new Scan(rows(context)));
    }

    @Override
    public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
      int[][] paths = context.getKeys();
      RowData.FieldGetter[] keys = new RowData.FieldGetter[paths.length];
      for (int i = 0; i < keys.length; i++) {
        keys[i] = RowData.createFieldGetter(fields.get(paths[i][0]).getDataType().getLogicalType(), paths[i][0]);
      }
      return LookupFunctionProvider.of(new Lookup(rows(context), keys));
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
      return declaredMetadata(table);
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType produced) {
      fields = new ArrayList<>(DataType.getFields(table.getPhysicalRowDataType()));
      for (String key : keys) {
        fields.add(DataTypes.FIELD(option("metadata." + key), listReadableMetadata().get(key)));
      }
    }

    @Override
    public DynamicTableSource copy() {
      return new Source(table, fields);
    }

    @Override
    public String asSummaryString() {
      return NAME;
    }
  }

  private static final class Rows implements Serializable {
    private static final long serialVersionUID = 1;
    private final String text;
    private final DeserializationSchema<RowData> json;

    Rows(String text, DeserializationSchema<RowData> json) {
      this.text = text;
      this.json = json;
    }

    List<RowData> decode() throws IOException {
      try {
        json.open(null);
      } catch (Exception e) {
        throw new IOException(e);
      }
      List<RowData> rows = new ArrayList<>();
      for (String line : text.isEmpty() ? new String[0] : text.split("\n")) {
        RowData row = json.deserialize(line.substring(2).getBytes(StandardCharsets.UTF_8));
        row.setRowKind(RowKind.values()[KINDS.indexOf(line.substring(0, 2))]);
        rows.add(row);
      }
      return rows;
    }
  }

  private static final class Scan extends GenericInputFormat<RowData> implements NonParallelInput {
    private static final long serialVersionUID = 1;
    private final Rows rows;
    private transient Iterator<RowData> rest;

    Scan(Rows rows) {
      this.rows = rows;
    }

    @Override
    public void open(GenericInputSplit split) throws IOException {
      rest = rows.decode().iterator();
    }

    @Override
    public boolean reachedEnd() {
      return !rest.hasNext();
    }

    @Override
    public RowData nextRecord(RowData reuse) {
      return rest.next();
    }
  }

  /** Flink wants the class of a function to be public. */
  public static final class Lookup extends LookupFunction {
    private static final long serialVersionUID = 1;
    private final Rows rows;
    private final RowData.FieldGetter[] keys;
    private transient Map<RowData, List<RowData>> byKey;

    Lookup(Rows rows, RowData.FieldGetter[] keys) {
      this.rows = rows;
      this.keys = keys;
    }

    @Override
    public void open(FunctionContext context) throws IOException {
      byKey = new HashMap<>();
      for (RowData row : rows.decode()) {
        byKey.computeIfAbsent(GenericRowData.of(Arrays.stream(keys).map(key -> key.getFieldOrNull(row)).toArray()), key -> new ArrayList<>()).add(row);
      }
    }

    @Override
    public Collection<RowData> lookup(RowData key) {
      return byKey.getOrDefault(key, Collections.emptyList());
    }
  }
}
