package dev.weft.bench;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.joining;

import dev.weft.bench.programs.Contender;
import dev.weft.bench.programs.Workload;
import dev.weft.bench.programs.Workload.Section;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoublePredicate;
import java.util.stream.Stream;

/** Sorts every comparison with a peer into wins and losses, by one rule, so that no person chooses which are shown. */
final class Standings {
    /** A ratio within this factor of 1 counts as level. */
    private static final double LEVEL = 1.05;

    private static final int EXTREMES_IN_SUMMARY = 3;

    private record Comparison(Row row, Figure ratio) {}

    private final Results results;

    Standings(Results results) {
        this.results = results;
    }

    /** Every backend against each of its rivals. */
    String table() {
        var table = new Table(List.of("Weft", "Against", "Headline mean", "Behind", "Level", "Ahead"));
        for (Contender backend : Contender.values()) {
            for (Contender rival : backend.rivals()) {
                List<Comparison> all = worstFirst(backend, rival);
                if (all.isEmpty()) continue;
                table.add(List.of(
                        "`" + backend + "`",
                        rival.label(),
                        mean(backend, rival),
                        list(all, ratio -> ratio > LEVEL),
                        list(all, ratio -> ratio <= LEVEL && ratio >= 1 / LEVEL),
                        list(all.reversed(), ratio -> ratio < 1 / LEVEL)));
            }
        }
        return table.asText();
    }

    /** Each backend against Go alone, with as many of its worst rows as of its best. */
    String summary() {
        var table = new Table(List.of("Weft", "Against", "Headline mean", "Worst", "Best", "A parked task, in bytes"));
        for (Contender backend : Contender.values()) {
            for (Contender go : backend.rivals()) {
                List<Comparison> all = worstFirst(backend, go);
                if (!go.isGo() || all.isEmpty()) continue;
                table.add(List.of(
                        "`" + backend + "`",
                        go.label(),
                        mean(backend, go),
                        extremes(all),
                        extremes(all.reversed()),
                        parked(backend) + " against " + parked(go)));
            }
        }
        return table.asText();
    }

    private List<Comparison> worstFirst(Contender backend, Contender rival) {
        var all = new ArrayList<Comparison>();
        for (Workload workload : Workload.values()) {
            for (Row.Quantity quantity : List.of(Row.Quantity.AMOUNT, Row.Quantity.CPU)) {
                var row = new Row(workload, quantity);
                results.ratio(row, backend, rival).ifPresent(ratio -> all.add(new Comparison(row, ratio)));
            }
        }
        all.sort(comparingDouble(comparison -> -comparison.ratio().median()));
        return all;
    }

    private String mean(Contender backend, Contender rival) {
        List<Figure> ratios = results.headlineRatios(backend, rival);
        if (ratios.isEmpty()) {
            return Report.ABSENT;
        }
        boolean whole = ratios.size() == Section.HEADLINE.workloads().size();
        return "**" + Figure.geometricMean(ratios).asRatioWithSpread() + "**" + (whole ? "" : " over " + ratios.size());
    }

    private String parked(Contender contender) {
        return results.figure(Row.of(Workload.PARKED), contender)
                .map(Figure::asAmount)
                .orElse(Report.ABSENT);
    }

    private static String list(List<Comparison> all, DoublePredicate wanted) {
        return cell(all.stream()
                .filter(each -> wanted.test(each.ratio().median()))
                .map(each -> each.row().label() + " " + each.ratio().asRatioWithSpread()));
    }

    private static String extremes(List<Comparison> sorted) {
        return cell(sorted.stream()
                .limit(EXTREMES_IN_SUMMARY)
                .map(each -> each.row().label() + " " + each.ratio().asRatio()));
    }

    private static String cell(Stream<String> items) {
        String joined = items.collect(joining(", "));
        return joined.isEmpty() ? Report.ABSENT : joined;
    }
}
