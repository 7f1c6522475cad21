package sluice.runner;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.util.StringUtils;

/** Decides what a job restores. It is done here because only the cluster can reach the files. */
final class Restore {
  private static final String METADATA = "_metadata";

  private Restore() {}

  static String resolve(JsonNode restore) throws Exception {
    String path = restore.path("path").asText();
    for (JsonNode folder : restore.path("folders")) {
      Path newest = newest(new Path(folder.asText()));
      if (newest != null) {
        path = newest.toString();
        break;
      }
    }
    if (path.isEmpty()) {
      throw new IOException("the interrupted run has left no checkpoint; the job can only be started with empty state");
    }
    return restore.has("keep") ? keepOnly(path, Step.texts(restore.get("keep"))) : path;
  }

  /** Gives a folder's complete checkpoint or savepoint with the highest number, or null. */
  private static Path newest(Path folder) throws IOException {
    FileSystem files = folder.getFileSystem();
    Path newest = null;
    long highest = -1;
    for (FileStatus child : files.exists(folder) ? files.listStatus(folder) : new FileStatus[0]) {
      String name = child.getPath().getName();
      long number = name.matches("chk-\\d+") ? Long.parseLong(name.substring("chk-".length())) : 0;
      if (child.isDir() && number > highest && files.exists(new Path(child.getPath(), METADATA))) {
        newest = child.getPath();
        highest = number;
      }
    }
    return newest;
  }

  /** Writes, beside a savepoint's own metadata, one with only some operators' state, under their new ids. */
  private static String keepOnly(String savepoint, Map<String, String> newIds) throws Exception {
    Path folder = savepoint.endsWith(METADATA) ? new Path(savepoint).getParent() : new Path(savepoint);
    FileSystem files = folder.getFileSystem();
    CheckpointMetadata all;
    try (DataInputStream in = new DataInputStream(files.open(new Path(folder, METADATA)))) {
      all = Checkpoints.loadCheckpointMetadata(in, Main.class.getClassLoader(), folder.toString());
    }
    List<OperatorState> kept = new ArrayList<>();
    for (OperatorState state : all.getOperatorStates()) {
      String id = newIds.get(state.getOperatorID().toHexString());
      if (id != null) {
        kept.add(renamed(state, new OperatorID(StringUtils.hexStringToByte(id))));
      }
    }
    if (kept.size() < newIds.size()) {
      throw new IOException("the savepoint " + savepoint + " lacks the position of a source of the old version");
    }
    Path written = new Path(folder, METADATA + "-sources-" + UUID.randomUUID());
    try (OutputStream out = files.create(written, FileSystem.WriteMode.NO_OVERWRITE)) {
      Checkpoints.storeCheckpointMetadata(new CheckpointMetadata(all.getCheckpointId(), kept, Collections.emptyList()), out);
    }
    return written.toString();
  }

  private static OperatorState renamed(OperatorState old, OperatorID id) throws ReflectiveOperationException {
    OperatorState state;
    try {
      state = new OperatorState(null, null, id, old.getParallelism(), old.getMaxParallelism());
    } catch (NoSuchMethodError beforeFlink2) {
      Constructor<OperatorState> unnamed = OperatorState.class.getConstructor(OperatorID.class, int.class, int.class);
      state = unnamed.newInstance(id, old.getParallelism(), old.getMaxParallelism());
    }
    old.getSubtaskStates().forEach(state::putState);
    if (old.getCoordinatorState() != null) {
      state.setCoordinatorState(old.getCoordinatorState());
    }
    return state;
  }
}
