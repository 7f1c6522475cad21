package sluice.runner;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/**
 * Counts rows in accumulators, which outlive a job where its metrics do not. Only a job that will end gets
 * counters: they change the operators' ids, and an endless job must keep those that Flink's own client gives.
 */
final class RowCounter<T> extends RichFilterFunction<T> {
  private static final long serialVersionUID = 1;
  private final String name;
  private final LongCounter count = new LongCounter();

  private RowCounter(String name) {
    this.name = name;
  }

  /** Gives side branches that count what the sources read and what the sinks take. */
  static List<Transformation<?>> attach(StreamExecutionEnvironment environment, List<Transformation<?>> sinks) {
    Set<Transformation<?>> sources = new LinkedHashSet<>();
    sinks.forEach(sink -> sink.getTransitivePredecessors().stream().filter(t -> t.getInputs().isEmpty()).forEach(sources::add));
    List<Transformation<?>> counters = new ArrayList<>();
    if (sources.stream().anyMatch(s -> !(s instanceof WithBoundedness) || ((WithBoundedness) s).getBoundedness() != Boundedness.BOUNDED)) {
      return counters;
    }
    for (Transformation<?> source : sources) {
      counters.add(count(environment, source, "sluice-read-" + counters.size()));
    }
    for (Transformation<?> sink : sinks) {
      Transformation<?> rows = sink.getInputs().get(0);
      while (!(rows.getOutputType() instanceof InternalTypeInfo) && !rows.getInputs().isEmpty()) {
        rows = rows.getInputs().get(0);
      }
      counters.add(count(environment, rows, "sluice-written-" + counters.size()));
    }
    return counters;
  }

  private static <T> Transformation<T> count(StreamExecutionEnvironment environment, Transformation<T> rows, String name) {
    Transformation<T> counter = new DataStream<>(environment, rows).filter(new RowCounter<T>(name)).name("Count").getTransformation();
    counter.setParallelism(rows.getParallelism(), rows.isParallelismConfigured());
    return counter;
  }

  @Override
  public void open(OpenContext context) {
    getRuntimeContext().addAccumulator(name, count);
  }

  @Override
  public boolean filter(T row) {
    count.add(1L);
    return false;
  }
}
