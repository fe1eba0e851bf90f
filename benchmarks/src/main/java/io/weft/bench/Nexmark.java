package io.weft.bench;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/**
 * Bids and auctions with the proportions, skew and sizes of the Nexmark generator's defaults. Each
 * depends only on its number, so any subtask can make it.
 */
final class Nexmark {
  /** Events come in cycles of one person, three auctions and then the bids. */
  private static final int AUCTIONS = 3;

  private static final int BIDS = 46;
  private static final int CYCLE_MILLIS = 5;
  private static final long FIRST_ID = 1000;
  private static final long FIRST_CATEGORY = 10;
  private static final int SIDE_ROWS = 10_000;

  private static final List<Field> BID =
      Field.parse(
          "auction BIGINT, bidder BIGINT, price BIGINT, bid_time TIMESTAMP, channel STRING,"
              + " url STRING, bid_extra STRING");

  private static final List<Field> AUCTION =
      Field.parse(
          "category BIGINT, item_name STRING, description STRING, initial_bid BIGINT,"
              + " reserve BIGINT, auction_time TIMESTAMP, expires TIMESTAMP, seller BIGINT,"
              + " auction_extra STRING");

  private final int bids;
  private final long seed;
  private final byte[] letters = new byte[1 << 20];

  /** There are {@code --rows} bids. */
  Nexmark(Settings settings) {
    bids = settings.rows;
    seed = Checksum.mix(settings.seed);
    SplittableRandom random = new SplittableRandom(seed);
    for (int i = 0; i < letters.length; i++) {
      letters[i] = (byte) random.nextInt('a', 'z' + 1);
    }
  }

  /** Bids with a row of the bounded side input, whose value is its key as text. */
  Enrichment q13() {
    List<Field> value = Field.parse("side_value STRING");
    Enrichment.Side side =
        new Enrichment.Side(
            "side_input",
            Field.parse("side_key BIGINT"),
            value,
            value,
            () ->
                LongStream.range(0, SIDE_ROWS)
                    .mapToObj(
                        key -> GenericRowData.of(key, StringData.fromString(Long.toString(key))))
                    .toList(),
            "MOD(auction, %d) = side_key".formatted(SIDE_ROWS),
            bid -> List.of(bid.getLong(0) % SIDE_ROWS),
            row -> true);
    return new Enrichment(BID, BID.subList(0, 4), this::bid, List.of(side));
  }

  /** Bids with their auction, in one category of five. All auctions are there from the start. */
  Enrichment q20() {
    Enrichment.Side side =
        new Enrichment.Side(
            "auctions",
            Field.parse("id BIGINT"),
            AUCTION,
            AUCTION,
            () -> IntStream.range(0, (bids / BIDS + 1) * AUCTIONS).mapToObj(this::auction).toList(),
            "auction = id AND category = " + FIRST_CATEGORY,
            bid -> List.of(bid.getLong(0)),
            row -> row.getLong(1) == FIRST_CATEGORY);
    return new Enrichment(BID, BID, this::bid, List.of(side));
  }

  /** Half go to the hot auction, which changes with every hundredth, and half to a recent one. */
  private GenericRowData bid(int number) {
    SplittableRandom random = new SplittableRandom(Checksum.mix(seed + number));
    int cycle = number / BIDS;
    int newest = (cycle + 1) * AUCTIONS - 1;
    long auction = random.nextBoolean() ? newest / 100 * 100 : recent(random, newest, 101);
    int channel = random.nextBoolean() ? random.nextInt(4) : 4 + random.nextInt(10_000);
    return GenericRowData.of(
        FIRST_ID + auction,
        person(random, cycle, 1),
        price(random),
        TimestampData.fromEpochMillis((long) cycle * CYCLE_MILLIS),
        StringData.fromBytes(letters, channel, channel < 4 ? 6 : 12),
        StringData.fromBytes(letters, 64 * channel, channel < 4 ? 52 : 73),
        padding(random, 100 - 32));
  }

  private GenericRowData auction(int number) {
    SplittableRandom random = new SplittableRandom(Checksum.mix(seed - 1 - number));
    int cycle = number / AUCTIONS;
    long time = (long) cycle * CYCLE_MILLIS;
    int name = random.nextInt(3, 20);
    int description = random.nextInt(3, 100);
    long initialBid = price(random);
    return GenericRowData.of(
        FIRST_ID + number,
        FIRST_CATEGORY + random.nextInt(5),
        text(random, name),
        text(random, description),
        initialBid,
        initialBid + price(random),
        TimestampData.fromEpochMillis(time),
        // On average it lasts while the next hundred open.
        TimestampData.fromEpochMillis(time + 1 + random.nextInt(200 * CYCLE_MILLIS / AUCTIONS)),
        person(random, cycle, 0),
        padding(random, 500 - 48 - name - description));
  }

  /** Three in four are the hot one, who is {@code hot} places into the current hundred. */
  private static long person(SplittableRandom random, int newest, int hot) {
    return FIRST_ID
        + (random.nextInt(4) > 0 ? newest / 100 * 100 + hot : recent(random, newest, 1000));
  }

  /** One of the latest {@code count}, or of the ten that come next. */
  private static int recent(SplittableRandom random, int newest, int count) {
    return random.nextInt(Math.max(0, newest + 1 - count), newest + 11);
  }

  /** In cents, uniform in the logarithm from one dollar to a million. */
  private static long price(SplittableRandom random) {
    return Math.round(Math.pow(10, 2 + 6 * random.nextDouble()));
  }

  private StringData padding(SplittableRandom random, int average) {
    return text(random, random.nextInt(average * 4 / 5, average * 6 / 5));
  }

  private StringData text(SplittableRandom random, int length) {
    return StringData.fromBytes(letters, random.nextInt(letters.length - length), length);
  }
}
