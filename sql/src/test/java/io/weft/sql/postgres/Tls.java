package io.weft.sql.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.postgres.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.awaitility.Awaitility;

/** Turns TLS on in the test's server. */
final class Tls {
  private static final String STORE_PASSWORD = "only-a-test";

  private Tls() {}

  /**
   * Admits {@code role} only over TLS and with its password, and returns the server's self-signed
   * certificate.
   */
  static Path require(Database db, String role) throws Exception {
    Path data = db.dataDirectory();
    Path store = data.resolve("server.p12");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-keystore",
                store.toString()));
    command.addAll(
        List.of(
            ("-genkeypair -alias server -keyalg RSA -dname CN=127.0.0.1 -ext san=ip:127.0.0.1 -storepass "
                    + STORE_PASSWORD)
                .split(" ", -1)));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    KeyStore keys = KeyStore.getInstance(store.toFile(), STORE_PASSWORD.toCharArray());
    Path key =
        writePem(
            data.resolve("server.key"),
            "PRIVATE KEY",
            keys.getKey("server", STORE_PASSWORD.toCharArray()).getEncoded());
    Files.setPosixFilePermissions(key, PosixFilePermissions.fromString("rw-------"));
    Path certificate =
        writePem(
            data.resolve("server.crt"), "CERTIFICATE", keys.getCertificate("server").getEncoded());
    Path rules = data.resolve("pg_hba.conf");
    Files.writeString(
        rules,
        "hostssl all %1$s all md5\nhost all %1$s all reject\n".formatted(role)
            + Files.readString(rules));
    switchTo("on", db);
    return certificate;
  }

  /** Other tests read the traffic at a relay. */
  static void switchTo(String state, Database db) {
    db.execute("ALTER SYSTEM SET ssl = " + state, "SELECT pg_reload_conf()");
    Awaitility.await().pollDelay(Duration.ZERO).until(() -> db.value("SHOW ssl").equals(state));
  }

  private static Path writePem(Path file, String label, byte[] bytes) throws IOException {
    return Files.writeString(
        file,
        "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
            .formatted(label, Base64.getMimeEncoder().encodeToString(bytes)));
  }
}
