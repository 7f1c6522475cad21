package sluice.runner;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** Stands between the planner and the cluster, so that planning and running see one and the same graph. */
final class Environment extends StreamExecutionEnvironment {
  private final ArrayNode operators;
  private List<Transformation<?>> sinks;
  boolean planned;
  JobClient job;

  /** With a list for its operators, a job is described and not submitted. */
  Environment(Map<String, String> settings, ArrayNode operators) {
    super(withClusters(settings), Main.class.getClassLoader());
    this.operators = operators;
  }

  private static Configuration withClusters(Map<String, String> settings) {
    Configuration all = new Configuration((Configuration) getExecutionEnvironment().getConfiguration());
    settings.forEach(all::setString);
    settings.keySet().stream().filter(key -> settings.get(key).isEmpty()).forEach(all::removeKey);
    return all;
  }

  Configuration settings() {
    return configuration;
  }

  @Override
  public StreamGraph generateStreamGraph(List<Transformation<?>> transformations) {
    sinks = new ArrayList<>(transformations);
    sinks.addAll(RowCounter.attach(this, transformations));
    return super.generateStreamGraph(sinks);
  }

  @Override
  public JobClient executeAsync(StreamGraph graph) throws Exception {
    planned = true;
    if (operators != null) {
      Operators.describe(graph, sinks, operators);
      throw new IllegalStateException("the job is only planned");
    }
    job = getExecutionEnvironment(configuration).executeAsync(graph);
    return job;
  }
}
