package io.weft.bench;

import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import org.apache.flink.shaded.guava33.com.google.common.xml.XmlEscapers;

/**
 * Bars from 1x to each ratio on a logarithmic scale, the highest first, with a mark at each target.
 */
final class RatioChart {
  private static final int LEFT = 570;
  private static final int PLOT = 460;
  private static final int TOP = 70;
  private static final int LINE = 18;
  private static final String MET = "#2a7ab0";
  private static final String MISSED = "#e39a2d";
  private static final String LOST = "#c23b3b";

  private final List<Score> scores;

  /** The ends of the scale, as powers of ten. */
  private final double least;

  private final double most;

  RatioChart(List<Score> all) {
    scores =
        all.stream()
            .filter(score -> !Double.isNaN(score.ratio()))
            .sorted(Comparator.comparingDouble(Score::ratio).reversed())
            .toList();
    DoubleSummaryStatistics powers =
        scores.stream()
            .flatMapToDouble(score -> DoubleStream.of(score.ratio(), score.target()))
            .map(Math::log10)
            .summaryStatistics();
    least = Math.min(0, powers.getMin()) - 0.1;
    most = Math.max(1, powers.getMax()) + 0.1;
  }

  String svg() {
    int bottom = TOP + LINE * scores.size();
    StringBuilder svg = new StringBuilder();
    svg.append(
        tag(
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='11'>",
            LEFT + PLOT + 60, bottom + 14));
    svg.append(tag("<rect width='100%%' height='100%%' fill='white'/>"));
    svg.append(
        tag(
            "<text x='12' y='22' font-size='14' font-weight='bold'>How many times lower Weft's cost is than that of the peer's best setting</text>"));
    svg.append(
        key(12, MET, "target met")
            + key(112, MISSED, "target missed")
            + key(232, LOST, "the peer wins"));
    svg.append(mark(356, 32) + text(364, 44, "start", "target"));
    for (int power = (int) Math.floor(least); power <= most; power++) {
      for (int step : most - least > 4 ? List.of(1) : List.of(1, 2, 5)) {
        svg.append(gridLine(step * Math.pow(10, power), bottom));
      }
    }
    for (int i = 0; i < scores.size(); i++) {
      svg.append(bar(scores.get(i), TOP + LINE * i));
    }
    return svg.append("</svg>\n").toString();
  }

  private String gridLine(double ratio, int bottom) {
    double x = x(ratio);
    return x < LEFT || x > LEFT + PLOT
        ? ""
        : tag(
                "<path d='M%.1f %dV%d' stroke='%s'/>",
                x, TOP - 4, bottom, ratio == 1 ? "#555" : "#ddd")
            + text(x, TOP - 9, "middle", Score.times(ratio));
  }

  private String bar(Score score, int y) {
    double end = x(score.ratio());
    String colour = score.met() ? MET : score.ratio() < 1 ? LOST : MISSED;
    return text(
            LEFT - 8,
            y + 12,
            "end",
            "%s: %s, against %s".formatted(score.label(), score.figure(), score.peer()))
        + box(Math.min(end, x(1)), y + 3, Math.abs(end - x(1)), colour)
        + mark(x(score.target()), y + 1)
        + text(LEFT + PLOT + 50, y + 12, "end", Score.times(score.ratio()));
  }

  private double x(double ratio) {
    return LEFT + PLOT * (Math.log10(ratio) - least) / (most - least);
  }

  private static String key(int x, String colour, String meaning) {
    return box(x, 34, 12, colour) + text(x + 17, 44, "start", meaning);
  }

  private static String box(double x, int y, double width, String colour) {
    return tag("<rect x='%.1f' y='%d' width='%.1f' height='12' fill='%s'/>", x, y, width, colour);
  }

  private static String mark(double x, int y) {
    return tag("<path d='M%.1f %dv16' stroke='black' stroke-width='2'/>", x, y);
  }

  private static String text(double x, int y, String anchor, String text) {
    return tag(
        "<text x='%.1f' y='%d' text-anchor='%s'>%s</text>",
        x, y, anchor, XmlEscapers.xmlContentEscaper().escape(text));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static String tag(String format, Object... values) {
    return String.format(Locale.ROOT, format, values) + "\n";
  }
}
