package io.weft.sql.upgrade;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.weft.postgres.Database;
import io.weft.sql.testing.Lake;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What one release stored: Paimon's warehouse and the savepoints in an archive, a compiled plan,
 * and a PostgreSQL table as statements.
 */
record Fixture(Path directory) {
  private static final Path ALL = Path.of("src", "test", "fixtures");
  private static final String ARCHIVE = "lake.zip";
  private static final String TABLE = "postgres.sql";

  /** The server has no pg_dump. */
  private static final String DUMP =
      """
      SELECT format('CREATE TABLE wide (%s, %s);',
        (SELECT string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', ' ORDER BY attnum)
         FROM pg_attribute WHERE attrelid = 'wide'::regclass AND attnum > 0),
        (SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'wide'::regclass AND contype = 'p'))
      UNION ALL SELECT format('COMMENT ON TABLE wide IS %L;', obj_description('wide'::regclass, 'pg_class'))
      UNION ALL SELECT 'CREATE VIEW wide_joined AS' || regexp_replace(pg_get_viewdef('wide_joined'), '\\s+', ' ', 'g')
      UNION ALL (SELECT format('INSERT INTO wide SELECT (%L::wide).*;', wide) FROM wide ORDER BY id)
      """;

  static Fixture of(String release) {
    return new Fixture(ALL.resolve(release));
  }

  static List<Fixture> all() throws IOException {
    try (Stream<Path> releases = Files.list(ALL)) {
      return releases.sorted().map(Fixture::new).toList();
    }
  }

  /** Fails if the fixture exists, since a release's must never change. */
  void write(Lake lake, Database db) throws IOException {
    Files.createDirectories(directory.getParent());
    Files.createDirectory(directory);
    Path plan = lake.directory().resolve(Pipeline.PLAN);
    Files.writeString(
        directory.resolve(Pipeline.PLAN),
        Files.readString(plan).replace(lake.directory().toString(), "/data"));
    Files.delete(plan);
    Files.write(directory.resolve(TABLE), db.rows(DUMP));
    try (FileSystem zip =
        FileSystems.newFileSystem(directory.resolve(ARCHIVE), Map.of("create", true))) {
      copy(lake.directory(), zip.getPath("/"));
    }
  }

  void unpack(Lake lake, Database db) throws IOException {
    Files.copy(directory.resolve(Pipeline.PLAN), lake.directory().resolve(Pipeline.PLAN));
    db.execute(Files.readString(directory.resolve(TABLE)));
    try (FileSystem zip = FileSystems.newFileSystem(directory.resolve(ARCHIVE))) {
      copy(zip.getPath("/"), lake.directory());
    }
  }

  /** By name, the bytes of each file as text. */
  Map<String, String> contents() throws IOException {
    Map<String, String> contents = new TreeMap<>();
    try (FileSystem zip = FileSystems.newFileSystem(directory.resolve(ARCHIVE))) {
      List<Path> files = new ArrayList<>(filesIn(zip.getPath("/")));
      files.addAll(List.of(directory.resolve(Pipeline.PLAN), directory.resolve(TABLE)));
      for (Path file : files) {
        contents.put(file.toString(), Files.readString(file, ISO_8859_1));
      }
    }
    return contents;
  }

  private static void copy(Path from, Path to) throws IOException {
    for (Path file : filesIn(from)) {
      Path target = to.resolve(from.relativize(file).toString());
      Files.createDirectories(target.getParent());
      Files.copy(file, target);
    }
  }

  private static List<Path> filesIn(Path root) throws IOException {
    try (Stream<Path> all = Files.walk(root)) {
      return all.filter(Files::isRegularFile).toList();
    }
  }
}
