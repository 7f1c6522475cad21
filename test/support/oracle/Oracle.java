import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;

/** Runs the scripts on standard input, one JSON object a line, on one warm Flink cluster, and prints its answers. */
public class Oracle {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern SET = Pattern.compile("(?is)\\s*SET\\s+'(.*?)'\\s*=\\s*'(.*)'\\s*");
  private static final long IDLE_HEAP_BYTES = 96 << 20;
  private static MiniCluster cluster;

  public static void main(String[] args) throws Exception {
    PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    Configuration own = new Configuration();
    for (String key : new String[] {"rest.address", "rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host", "taskmanager.host"}) {
      own.setString(key, "127.0.0.1");
    }
    own.setString("rest.bind-port", "0");
    own.setString("io.tmp.dirs", System.getProperty("java.io.tmpdir"));
    own.setString("jobstore.max-capacity", "16");
    own.setString("taskmanager.memory.managed.size", args[0]);
    cluster = new MiniCluster(new MiniClusterConfiguration.Builder().setConfiguration(own).setNumSlotsPerTaskManager(Integer.getInteger("slots", 4)).build());
    cluster.start();
    ExecutorService pool = Executors.newCachedThreadPool();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      JsonNode script = JSON.readTree(line);
      pool.execute(() -> out.println(answer(script).put("id", script.get("id").asInt())));
    }
    Runtime.getRuntime().halt(0);
  }

  private static ObjectNode answer(JsonNode script) {
    ObjectNode answer = JSON.createObjectNode();
    JsonNode statements = script.get("statements");
    String phase = "validate";
    int index = 0;
    try {
      Configuration settings = new Configuration();
      settings.setString("execution.target", "remote");
      settings.setString("rest.address", "127.0.0.1");
      settings.setString("rest.port", String.valueOf(cluster.getRestAddress().get().getPort()));
      settings.setString("parallelism.default", "1");
      settings.setString("table.local-time-zone", "UTC");
      settings.setString("restart-strategy.type", "none");
      for (JsonNode statement : statements) { // Flink fixes the runtime mode when the environment is made.
        Matcher set = SET.matcher(statement.asText());
        if (set.matches()) {
          settings.setString(set.group(1), set.group(2));
        }
      }
      if (statements.get(statements.size() - 1).asText().startsWith("INSERT")) {
        collectEarlierJobs();
      }
      long began = System.nanoTime();
      TableEnvironment tables = TableEnvironment.create(settings);
      TableResult result = null;
      for (; index < statements.size(); index++) {
        if (!SET.matcher(statements.get(index).asText()).matches()) {
          result = tables.executeSql(statements.get(index).asText());
        }
      }
      phase = "run";
      index--;
      if (statements.get(index).asText().startsWith("INSERT")) {
        return answer.put("millis", result.getJobClient().get().getJobExecutionResult().get(1, TimeUnit.HOURS).getNetRuntime());
      }
      collect((TableResultInternal) result, answer, began, script.path("limit").asInt());
    } catch (Throwable failure) {
      ObjectNode error = answer.removeAll().putObject("error").put("phase", phase).put("statement", index);
      for (Throwable t = failure; t != null; t = t.getCause()) {
        error.put("flink", t.getClass().getSimpleName() + ": " + Objects.toString(t.getMessage(), "").strip().split("\n")[0]);
      }
    }
    return answer;
  }

  /** A timed job must not pay for the state of those before it, which lingers until their tasks are finalized. */
  private static void collectEarlierJobs() throws InterruptedException {
    Runtime jvm = Runtime.getRuntime();
    for (int tries = 0; tries < 10; tries++) {
      jvm.gc();
      if (jvm.totalMemory() - jvm.freeMemory() < IDLE_HEAP_BYTES) {
        return;
      }
      jvm.runFinalization();
      Thread.sleep(200);
    }
  }

  private static void collect(TableResultInternal result, ObjectNode answer, long began, int limit) throws Exception {
    ArrayNode columns = answer.putArray("columns");
    for (Column column : result.getResolvedSchema().getColumns()) {
      String type = column.getDataType().getLogicalType().asSummaryString();
      columns.addObject().put("name", column.getName()).put("type", type.replaceAll(" \\*(ROW|PROC)TIME\\*", ""));
    }
    ArrayNode rows = answer.putArray("rows");
    try (CloseableIterator<RowData> changes = result.collectInternal()) {
      while ((limit == 0 || rows.size() < limit) && changes.hasNext()) {
        RowData row = changes.next();
        if (rows.isEmpty()) {
          answer.put("millis", (System.nanoTime() - began) / 1e6);
        }
        String[] text = result.getRowDataToStringConverter().convert(row);
        ArrayNode fields = rows.addArray().add(row.getRowKind().shortString());
        for (int i = 0; i < text.length; i++) {
          fields.add(row.isNullAt(i) ? null : text[i]);
        }
      }
    }
  }
}
