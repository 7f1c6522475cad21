package sluice.runner;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** One Flink job: the definitions that it needs, and the INSERTs that run together. */
final class Step {
  private final JsonNode statements;
  private final Map<String, String> settings;
  private final List<JsonNode> writes = new ArrayList<>();
  private Environment environment;
  private StreamTableEnvironment tables;

  Step(JsonNode step) {
    statements = step.path("statements");
    settings = texts(step.path("settings"));
  }

  static Map<String, String> texts(JsonNode object) {
    Map<String, String> texts = new HashMap<>();
    object.fieldNames().forEachRemaining(key -> texts.put(key, object.get(key).asText()));
    return texts;
  }

  /** Adds the job's operators to a list, and submits nothing. */
  void plan(ArrayNode operators) {
    execute(operators);
  }

  void run(JsonNode restore, boolean await) throws Exception {
    try {
      if (restore != null) {
        String path = Restore.resolve(restore);
        settings.put("execution.state-recovery.path", path);
        settings.put("execution.state-recovery.ignore-unclaimed-state", restore.path("skipUnclaimed").asText("false"));
      }
    } catch (Exception e) {
      throw new Answer(-1, e);
    }
    execute(null);
    if (await) {
      environment.job.getJobExecutionResult().get();
    }
  }

  private void execute(ArrayNode operators) {
    JsonNode current = null;
    try {
      environment = new Environment(settings, operators);
      tables = StreamTableEnvironment.create(
          environment, EnvironmentSettings.newInstance().withConfiguration(new Configuration(environment.settings())).build());
      StatementSet set = tables.createStatementSet();
      for (JsonNode statement : statements) {
        apply(current = statement, set);
      }
      current = null;
      configure(settings);
      if (writes.isEmpty() && environment.job == null) { // Only a job can record that the step is done.
        set.add(tables.fromValues(1).insertInto(TableDescriptor.forConnector("blackhole").build()));
      }
      if (environment.job == null) {
        set.execute();
      }
    } catch (RuntimeException | LinkageError | AssertionError e) {
      if (environment == null || !environment.planned || operators == null) {
        throw new Answer(current == null ? culprit() : current.path("number").asInt(), e);
      }
    }
  }

  private void apply(JsonNode statement, StatementSet set) {
    configure(texts(statement.path("settings")));
    tables.useCatalog(statement.path("catalog").asText());
    String database = statement.path("database").asText();
    // Where the script names no database of an outside catalog, that catalog's own default stands.
    if (!database.equals("default") || tables.getCatalog(tables.getCurrentCatalog()).get().listDatabases().contains(database)) {
      tables.useDatabase(database);
    }
    String text = statement.path("text").asText();
    switch (statement.path("kind").asText()) {
      case "insert":
        set.addInsertSql(text);
        break;
      case "query":
        set.add(tables.sqlQuery(text).insertInto(TableDescriptor.forConnector(DebugTables.NAME)
            .option("output", statement.path("output").asText()).option("changes", "I,UB,UA,D").build()));
        break;
      default:
        tables.executeSql(text);
        return;
    }
    writes.add(statement);
  }

  /** Puts the table settings that the script has made so far in force. */
  private void configure(Map<String, String> made) {
    Configuration configuration = tables.getConfig().getConfiguration();
    for (JsonNode statement : statements) {
      statement.path("settings").fieldNames().forEachRemaining(key -> {
        if (!made.containsKey(key)) {
          configuration.removeKey(key);
        }
      });
    }
    made.keySet().stream().filter(key -> key.startsWith("table.")).forEach(key -> configuration.setString(key, made.get(key)));
  }

  /** Finds the INSERT that cannot be planned on its own, since the set's failure names none. */
  private int culprit() {
    if (environment == null || environment.planned) {
      return -1;
    }
    for (JsonNode write : new ArrayList<>(writes)) {
      try {
        StatementSet alone = tables.createStatementSet();
        apply(write, alone);
        alone.explain();
      } catch (RuntimeException | LinkageError | AssertionError e) {
        return write.path("number").asInt();
      }
    }
    return -1;
  }
}
