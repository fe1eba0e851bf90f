package io.weft.clickhouse.server;

import java.io.Serializable;
import java.time.Duration;

/**
 * How to reach one shard.
 *
 * @param url scheme, host and port, and so no secret
 * @param timeout the longest silence on a connection
 */
public record Server(String url, String user, String password, Duration timeout)
    implements Serializable {
  @Override
  public String toString() {
    return url;
  }
}
