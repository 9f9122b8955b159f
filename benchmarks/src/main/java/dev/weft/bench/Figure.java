package dev.weft.bench;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * One quantity, with a sample for each round. Figures that have equally many samples are combined round by round, and
 * others by their medians.
 */
record Figure(List<Double> samples) {
    static Figure geometricMean(List<Figure> figures) {
        List<Figure> aligned = aligned(figures);
        return new Figure(IntStream.range(0, aligned.getFirst().samples.size())
                .mapToObj(round -> Math.exp(aligned.stream()
                        .mapToDouble(figure -> Math.log(figure.samples.get(round)))
                        .average()
                        .orElseThrow()))
                .toList());
    }

    Figure over(Figure other) {
        List<Figure> pair = aligned(List.of(this, other));
        List<Double> ours = pair.getFirst().samples;
        List<Double> theirs = pair.getLast().samples;
        return new Figure(IntStream.range(0, ours.size())
                .mapToObj(round -> ours.get(round) / theirs.get(round))
                .toList());
    }

    private static List<Figure> aligned(List<Figure> figures) {
        int rounds = figures.getFirst().samples.size();
        if (figures.stream().allMatch(figure -> figure.samples.size() == rounds)) {
            return figures;
        }
        return figures.stream()
                .map(figure -> new Figure(List.of(figure.median())))
                .toList();
    }

    double median() {
        List<Double> sorted = samples.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    String asAmount() {
        double median = median();
        return String.format(Locale.ROOT, Math.abs(median) < 10 ? "%.1f" : "%,.0f", median);
    }

    String asRatio() {
        return ratio(median());
    }

    /** The median, and after it the lowest and the highest sample if there are several. */
    String asRatioWithSpread() {
        String spread = " (" + ratio(Collections.min(samples)) + "-" + ratio(Collections.max(samples)) + ")";
        return asRatio() + (samples.size() > 1 ? spread : "");
    }

    private static String ratio(double value) {
        return String.format(Locale.ROOT, value < 0.1 ? "%.3f" : value < 10 ? "%.2f" : "%,.0f", value);
    }
}
