package sluice.runner;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.runtime.operators.sink.SinkWriterOperatorFactory;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/** Describes a job's operators under the ids by which Flink matches them with a savepoint's state. */
final class Operators {
  private Operators() {}

  static void describe(StreamGraph graph, List<Transformation<?>> sinks, ArrayNode list) {
    Map<Integer, Transformation<?>> byId = new HashMap<>();
    sinks.forEach(sink -> sink.getTransitivePredecessors().forEach(t -> byId.put(t.getId(), t)));
    Map<Integer, byte[]> ids = new StreamGraphHasherV2().traverseStreamGraphAndGenerateHashes(graph);
    graph.getStreamNodes().stream().sorted((a, b) -> a.getId() - b.getId()).forEach(node -> {
      ObjectNode operator = list.addObject()
          .put("id", new OperatorID(ids.get(node.getId())).toHexString())
          .put("name", node.getOperatorName())
          .put("description", node.getOperatorDescription())
          .put("source", node.getInEdges().isEmpty())
          .put("stateful", isStateful(node));
      Transformation<?> t = byId.get(node.getId());
      if (t != null && node.getStateKeySerializer() != null) {
        StringBuilder inputs = new StringBuilder();
        t.getInputs().forEach(input -> inputs.append(fields(input.getOutputType())));
        operator.put("input", inputs.toString()).put("output", fields(t.getOutputType()));
      }
    });
  }

  private static String fields(TypeInformation<?> type) {
    return type instanceof InternalTypeInfo ? ((InternalTypeInfo<?>) type).toLogicalType().getChildren().toString() : "";
  }

  private static boolean isStateful(StreamNode node) {
    if (node.getOperatorFactory() instanceof SinkWriterOperatorFactory) {
      Object sink = ((SinkWriterOperatorFactory<?, ?>) node.getOperatorFactory()).getSink();
      return sink instanceof SupportsWriterState || sink instanceof SupportsCommitter;
    }
    return node.getStateKeySerializer() != null || node.getInEdges().isEmpty()
        || node.getOperatorName().matches(".*(Committer|StreamingFileWriter).*");
  }
}
