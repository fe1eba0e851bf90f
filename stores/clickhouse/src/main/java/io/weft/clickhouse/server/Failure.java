package io.weft.clickhouse.server;

import com.clickhouse.client.api.ServerException;
import com.google.common.base.Throwables;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.util.ExceptionUtils;

/** What a failed request says, and whether it is worth repeating. */
record Failure(Throwable thrown) {
  /** Old servers give an error's code only in its text. */
  private static final Pattern CODE = Pattern.compile("Code: (\\d{1,9})");

  /**
   * A cut request, timeouts, overload, a first try that still runs, shutdown, a full disk or a
   * failing object store, and a replica that has lost its coordinator or quorum.
   */
  private static final Set<Integer> PASSING =
      Set.of(
          3, 32, 33, 159, 202, 203, 209, 210, 216, 225, 236, 241, 242, 243, 244, 252, 285, 286, 319,
          354, 394, 425, 439, 473, 499, 745, 999, 1000);

  /** It shares its code with too many parts, which merges mend. */
  private static final String PARTITIONS = "Too many partitions for single INSERT block";

  String reason() {
    String reason =
        answer()
            .map(Throwable::getMessage)
            .orElseGet(() -> Throwables.getRootCause(thrown).toString());
    return reason.contains(PARTITIONS)
        ? reason + " Where batches have tokens, 'sink.max-partitions' gives that setting."
        : reason;
  }

  boolean mayPass() {
    return answer().map(Failure::mayPass).orElse(true);
  }

  private static boolean mayPass(ServerException answer) {
    String text = String.valueOf(answer.getMessage());
    Matcher code = CODE.matcher(text);
    int number = code.find() ? Integer.parseInt(code.group(1)) : answer.getCode();

    // An answer without a code is a proxy's.
    return number == 0
        ? answer.getTransportProtocolCode() >= 500
        : PASSING.contains(number) && !text.contains(PARTITIONS);
  }

  private Optional<ServerException> answer() {
    return ExceptionUtils.findThrowable(thrown, ServerException.class);
  }
}
