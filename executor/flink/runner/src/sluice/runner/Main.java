package sluice.runner;

import java.io.InputStream;
import java.sql.Driver;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.flink.table.factories.Factory;

/** Carries out the order that is packed beside it. Package flink's bundle.go describes orders. */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws Exception {
    JsonNode order;
    try (InputStream in = Main.class.getResourceAsStream("/sluice-order.json")) {
      order = Answer.JSON.readTree(in);
    }
    String action = order.path("action").asText();
    if (action.equals("probe")) {
      throw new Answer(classPath());
    }
    DebugTables.address = order.path("debug").asText();
    ObjectNode answer = Answer.JSON.createObjectNode();
    ArrayNode operators = answer.putArray("operators");
    for (Iterator<JsonNode> steps = order.path("steps").elements(); steps.hasNext(); ) {
      Step step = new Step(steps.next());
      if (action.equals("plan")) {
        step.plan(operators);
      } else {
        step.run(((ObjectNode) order).remove("restore"), steps.hasNext());
      }
    }
    if (action.equals("plan")) {
      throw new Answer(answer);
    }
  }

  /** Lists the connectors, formats and drivers that the cluster has of its own. */
  private static ObjectNode classPath() {
    ObjectNode answer = Answer.JSON.createObjectNode();
    ObjectNode info = answer.putObject("classPath");
    ArrayNode factories = info.putArray("factories");
    ArrayNode drivers = info.putArray("drivers");
    ArrayNode dialects = info.putArray("dialects");
    each(Factory.class, factory -> factories.add(factory.factoryIdentifier()));
    each(Driver.class, driver -> drivers.add(driver.getClass().getName()));
    for (String service : new String[] {"core.database.JdbcFactory", "dialect.JdbcDialectFactory"}) {
      try {
        each(Class.forName("org.apache.flink.connector.jdbc." + service), d -> dialects.add(d.getClass().getName()));
      } catch (ClassNotFoundException absent) {
        continue;
      }
    }
    return answer;
  }

  private static <T> void each(Class<T> service, Consumer<T> use) {
    List<Throwable> broken = new ArrayList<>();
    for (Iterator<T> providers = ServiceLoader.load(service).iterator(); broken.size() < 100; ) {
      try {
        if (!providers.hasNext()) {
          return;
        }
        use.accept(providers.next());
      } catch (ServiceConfigurationError | LinkageError e) {
        broken.add(e); // Flink cannot use it either.
      }
    }
  }
}
