package dev.weft.bench;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Repeated samples of one quantity. Samples of two figures that have the same index come from the same round. */
record Figure(List<Double> samples) {
    /** One sample for each round; a lone round gives its iterations instead, so that there still is a spread. */
    static Figure of(List<Result> rounds) {
        if (rounds.size() == 1) {
            return new Figure(rounds.getFirst().iterations());
        }
        return new Figure(rounds.stream()
                .map(round -> new Figure(round.iterations()).median())
                .toList());
    }

    static Figure geometricMean(List<Figure> figures) {
        int count =
                figures.stream().mapToInt(figure -> figure.samples.size()).min().orElseThrow();
        return new Figure(IntStream.range(0, count)
                .mapToObj(i -> Math.exp(figures.stream()
                        .mapToDouble(figure -> Math.log(figure.samples.get(i)))
                        .average()
                        .orElseThrow()))
                .toList());
    }

    Figure over(Figure other) {
        return new Figure(IntStream.range(0, Math.min(samples.size(), other.samples.size()))
                .mapToObj(i -> samples.get(i) / other.samples.get(i))
                .toList());
    }

    double median() {
        List<Double> sorted = samples.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    String asAmount() {
        double median = median();
        return String.format(Locale.ROOT, Math.abs(median) < 10 ? "%.1f" : "%,.0f", median);
    }

    /** The median, then the lowest and the highest sample. */
    String asRatio() {
        String spread = " (" + ratio(Collections.min(samples)) + "-" + ratio(Collections.max(samples)) + ")";
        return ratio(median()) + (samples.size() > 1 ? spread : "");
    }

    private static String ratio(double value) {
        return String.format(Locale.ROOT, value < 0.1 ? "%.3f" : "%.2f", value);
    }
}
