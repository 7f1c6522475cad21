import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Plans the script on standard input, whose last statement is its only INSERT, and prints the median
 * time in nanoseconds. As many untimed rounds come first, and making the environment is not timed.
 */
public final class Plan {
  public static void main(String[] args) throws Exception {
    String[] statements = new String(System.in.readAllBytes(), StandardCharsets.UTF_8).strip().split(";");
    int rounds = Integer.parseInt(args[0]);
    long[] times = new long[rounds];
    for (int round = 0; round < 2 * rounds; round++) {
      TableEnvironment environment = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
      long start = System.nanoTime();
      for (int i = 0; i < statements.length - 1; i++) {
        environment.executeSql(statements[i]);
      }
      environment.explainSql(statements[statements.length - 1]);
      times[round % rounds] = System.nanoTime() - start;
    }
    Arrays.sort(times);
    System.out.println(times[rounds / 2]);
  }
}
