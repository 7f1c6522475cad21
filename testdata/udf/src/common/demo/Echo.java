package demo;

import java.util.Optional;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.inference.TypeInference;

/** Its types are computed, so its class file does not tell them. */
public class Echo extends ScalarFunction {
  public Object eval(Object value) {
    return value;
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    return TypeInference.newBuilder().outputTypeStrategy(call -> Optional.of(call.getArgumentDataTypes().get(0))).build();
  }
}
