package sluice.runner;

import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** Posts rows to a debug session. It also posts when there are none, so that the job fails once the session is gone. */
final class DebugSink implements Sink<RowData> {
  private static final long serialVersionUID = 1;
  private static final int BATCH_ROWS = 500;
  private static final int BATCH_CHARACTERS = 256 << 10;
  private static final int FLUSH_MILLIS = 50;
  private static final int HEARTBEAT_MILLIS = 2000;
  private final String address;
  private final String output;
  private final RowType type;
  private final String zone;

  DebugSink(String address, String output, RowType type, String zone) {
    this.address = address;
    this.output = output;
    this.type = type;
    this.zone = zone;
  }

  @Override
  public SinkWriter<RowData> createWriter(WriterInitContext context) throws IOException {
    Writer writer = new Writer(context.getProcessingTimeService());
    ArrayNode columns = writer.message.putArray("columns");
    for (RowType.RowField field : type.getFields()) {
      columns.addObject().put("name", field.getName()).put("type", field.getType().asSummaryString().replaceAll(" \\*(ROW|PROC)TIME\\*", ""));
    }
    writer.onProcessingTime(Long.MAX_VALUE);
    return writer;
  }

  private final class Writer implements SinkWriter<RowData>, ProcessingTimeService.ProcessingTimeCallback {
    private final ProcessingTimeService clock;
    private final ValueText text = new ValueText(zone);
    private final ObjectNode message = Answer.JSON.createObjectNode().put("output", output);
    private final ArrayNode rows = message.putArray("rows");
    private int characters;
    private long postedAt;

    Writer(ProcessingTimeService clock) {
      this.clock = clock;
    }

    @Override
    public void write(RowData row, Context context) throws IOException {
      ArrayNode fields = rows.addObject().put("kind", row.getRowKind().shortString()).putArray("fields");
      for (int i = 0; i < type.getFieldCount(); i++) {
        String field = row.isNullAt(i) ? null : text.of(ValueText.field(row, type.getTypeAt(i), i), type.getTypeAt(i));
        fields.add(field);
        characters += field == null ? 0 : field.length();
      }
      if (rows.size() >= BATCH_ROWS || characters >= BATCH_CHARACTERS) {
        flush(false);
      }
    }

    @Override
    public void onProcessingTime(long time) throws IOException {
      if (rows.size() > 0 || time - postedAt >= HEARTBEAT_MILLIS) {
        flush(false);
      }
      clock.registerTimer(clock.getCurrentProcessingTime() + FLUSH_MILLIS, this);
    }

    @Override
    public void flush(boolean endOfInput) throws IOException {
      byte[] body = Answer.JSON.writeValueAsBytes(message);
      HttpURLConnection connection = (HttpURLConnection) new URL(address.substring(0, address.indexOf('#'))).openConnection();
      connection.setRequestProperty("Sluice-Token", address.substring(address.indexOf('#') + 1));
      connection.setConnectTimeout(5000);
      connection.setDoOutput(true);
      connection.setFixedLengthStreamingMode(body.length); // Java would otherwise send it twice if the answer is lost.
      try (OutputStream out = connection.getOutputStream()) {
        out.write(body);
      } catch (IOException e) {
        throw new IOException("the TaskManager cannot reach Sluice at " + connection.getURL().getAuthority() + " (the setting advertise): " + e.getMessage());
      }
      if (connection.getResponseCode() != HttpURLConnection.HTTP_NO_CONTENT) {
        throw new IOException("the debug session is over: Sluice answered " + connection.getResponseCode());
      }
      connection.getInputStream().close();
      message.remove("columns");
      rows.removeAll();
      characters = 0;
      postedAt = clock.getCurrentProcessingTime();
    }

    @Override
    public void close() {}
  }
}
