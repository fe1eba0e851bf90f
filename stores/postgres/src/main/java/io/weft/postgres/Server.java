package io.weft.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.net.URLDecoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.api.ValidationException;
import org.postgresql.Driver;

/** A database and the way in. Only {@link #toString()} may be shown: the rest holds secrets. */
public final class Server implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final Pattern URL =
      Pattern.compile("(jdbc:postgresql:(?://[^/@?]*/)?[^/@?]*)(?:\\?(.*))?");

  /** Put together here, as the build rewrites constants that name the driver's package. */
  private static final String PUBLISHED_PACKAGE = String.join(".", "org", "postgresql");

  private static final String DRIVER_PACKAGE = Driver.class.getPackageName();

  private static final Map<String, String> DEFAULTS =
      Map.of(
          "ApplicationName", "weft",
          "tcpKeepAlive", "true",
          // It also makes the wait for a connection interruptible.
          "loginTimeout", "20",
          "socketTimeout", "120");

  static {
    // The copy of the driver in Weft's jar must not answer other users of DriverManager.
    if (!DRIVER_PACKAGE.equals(PUBLISHED_PACKAGE)) {
      try {
        Driver.deregister();
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private final String address;
  private final TreeMap<String, String> properties = new TreeMap<>(DEFAULTS);
  private final Dialect dialect;

  /**
   * Takes the parameters off the URL, since the driver logs URLs.
   *
   * @param properties the driver's; those in the URL win, as they do in the driver
   */
  public Server(String url, Map<String, String> properties, Dialect dialect) {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      throw badUrl();
    }
    this.address = parts.group(1);
    this.dialect = dialect;
    this.properties.putAll(properties);
    for (String parameter : Objects.toString(parts.group(2), "").split("&", -1)) {
      String[] pair = parameter.split("=", 2);
      if (!pair[0].isEmpty()) {
        this.properties.put(pair[0], pair.length == 1 ? "" : decode(pair[1]));
      }
    }
  }

  private static String decode(String value) {
    try {
      return URLDecoder.decode(value, UTF_8);
    } catch (IllegalArgumentException quotesTheValue) {
      throw badUrl();
    }
  }

  private static ValidationException badUrl() {
    return new ValidationException(
        "Cannot use the value of 'url'. Write it as jdbc:postgresql://host:port/database, with"
            + " credentials in 'username' and 'password', and any parameters percent-encoded.");
  }

  public Dialect dialect() {
    return dialect;
  }

  /** The driver's properties, secrets included, for a client that connects by itself. */
  public Map<String, String> properties() {
    return Map.copyOf(properties);
  }

  /** Opens a connection for short statements. */
  public Link connect() throws SQLException {
    return connect(Map.of());
  }

  /** Opens a connection with these driver properties, whatever the user has set. */
  public Link connect(Map<String, String> forced) throws SQLException {
    return connect(Map.of("socketFactory", ProbedSockets.class.getName()), forced);
  }

  /** The same, with the {@code preferred} ones too where the user has not set them. */
  public Link connect(Map<String, String> preferred, Map<String, String> forced)
      throws SQLException {
    Properties all = new Properties();
    all.putAll(preferred);
    all.putAll(properties);
    all.putAll(forced);
    all.replaceAll((key, value) -> namesAClass((String) key) ? inOwnDriver((String) value) : value);
    Connection connection = new Driver().connect(address, all);
    if (connection == null) {
      throw new SQLException("The driver does not take the address " + address + ".");
    }
    Link link = new Link(this, connection);
    try {
      dialect.prepare(link);
      return link;
    } catch (SQLException | RuntimeException e) {
      link.close();
      throw e;
    }
  }

  private static boolean namesAClass(String key) {
    return Set.of("sslfactory", "sslhostnameverifier", "sslpasswordcallback").contains(key);
  }

  private static String inOwnDriver(String className) {
    return className.startsWith(PUBLISHED_PACKAGE + ".")
        ? DRIVER_PACKAGE + className.substring(PUBLISHED_PACKAGE.length())
        : className;
  }

  @Override
  public String toString() {
    return address;
  }
}
